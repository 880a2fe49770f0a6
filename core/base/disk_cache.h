#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>

#include "core/base/fingerprint.h"
#include "core/base/task.h"

namespace lowerdeck {

// Results that outlast the process, filed under the contents of the files that they came from. It
// never fails: what is missing, damaged or cannot be written is computed again. Any thread may use
// it, and several processes one folder.
class DiskCache {
 public:
  struct Place {
    std::filesystem::path folder;
    std::string program;  // Says which build computes. The results of another are not read.
    int64_t budgetBytes = int64_t{512} << 20;  // Beyond it, those that were used longest ago go.
  };

  explicit DiskCache(Place place) : place_(std::move(place)) {}

  // Call it before a file or folder is first read. If that changes later, some of what is in memory
  // may be of its old contents, so from then on this object gives no fingerprint of it.
  void watch(std::span<const std::filesystem::path> paths);
  // Another object for the same folder, for work that reads these anew.
  std::shared_ptr<DiskCache> forgetting(std::span<const std::filesystem::path> paths);
  // Of the files, and of the names and files in the folders. Empty paths are allowed.
  std::optional<Fingerprint> contentsOf(std::span<const std::filesystem::path> paths,
                                        const Task& task);

  std::optional<std::string> read(Fingerprint key) const;
  void write(Fingerprint key, std::string_view bytes) const;

 private:
  struct Watched {
    std::optional<Fingerprint> stamp;  // Names, sizes and times.
    std::optional<Fingerprint> contents;
  };

  std::filesystem::path fileOf(Fingerprint key) const;
  void trim() const;

  Place place_;
  std::mutex mutex_;
  std::map<std::filesystem::path, Watched> watched_;
};

}  // namespace lowerdeck
