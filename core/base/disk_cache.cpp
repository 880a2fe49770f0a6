#include "core/base/disk_cache.h"

#include <algorithm>
#include <fstream>
#include <tuple>
#include <vector>

#include "core/base/files.h"
#include "core/base/folder_walk.h"

namespace lowerdeck {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kResultExtension = ".result";

// The path, and all that a reader of samples could reach under it.
std::vector<fs::path> entriesUnder(const fs::path& root) {
  std::vector<fs::path> entries{root};
  if (!is_directory(root)) return entries;
  fs::recursive_directory_iterator entry(root, fs::directory_options::follow_directory_symlink);
  for (; entry != fs::recursive_directory_iterator(); ++entry) {
    entries.push_back(entry->path());
    if (!isFolderToEnter(root, entry->path().lexically_relative(root)))
      entry.disable_recursion_pending();
  }
  std::ranges::sort(entries);
  return entries;
}

// Of each entry's name, and of what `describe` says of each file. An empty folder can be a class.
template <class Describe>
std::optional<Fingerprint> fingerprintUnder(const fs::path& path, const Describe& describe) try {
  if (!is_directory(path) && !is_regular_file(path)) return std::nullopt;
  Fingerprint all = 0;
  for (const fs::path& entry : entriesUnder(path)) {
    const std::optional<Fingerprint> own = is_regular_file(entry) ? describe(entry) : 0;
    if (!own) return std::nullopt;
    all = fingerprintOf(all, entry.lexically_relative(path).string(), *own);
  }
  return all;
} catch (const fs::filesystem_error&) {
  return std::nullopt;
}

std::optional<Fingerprint> sizeAndTimeOf(const fs::path& file) {
  return fingerprintOf(file_size(file), last_write_time(file).time_since_epoch().count());
}

std::optional<Fingerprint> stampUnder(const fs::path& path) {
  return fingerprintUnder(path, sizeAndTimeOf);
}

std::optional<Fingerprint> contentsUnder(const fs::path& path, const Task& task) {
  // A data set's archive often lies beside its samples, and nothing else reads that.
  constexpr uintmax_t kMostReadInAFolder = uintmax_t{256} << 20;
  std::string piece(size_t{1} << 20, '\0');
  return fingerprintUnder(path, [&](const fs::path& file) -> std::optional<Fingerprint> {
    if (file != path && file_size(file) > kMostReadInAFolder) return sizeAndTimeOf(file);
    Fingerprint all = 0;
    std::ifstream stream(file, std::ios::binary);
    while (stream && !task.stop.stop_requested()) {
      stream.read(piece.data(), std::ssize(piece));
      all = fingerprintOf(all, std::string_view(piece.data(), stream.gcount()));
    }
    return stream.eof() ? std::optional(all) : std::nullopt;
  });
}

// An entry starts with this.
std::string checksumOf(Fingerprint key, std::string_view bytes) {
  return fmt::format("{:016x}", fingerprintOf(key, bytes));
}

}  // namespace

void DiskCache::watch(std::span<const fs::path> paths) {
  const std::scoped_lock lock(mutex_);
  for (const fs::path& path : paths) {
    if (!path.empty() && !watched_.contains(path)) watched_[path].stamp = stampUnder(path);
  }
}

std::shared_ptr<DiskCache> DiskCache::forgetting(std::span<const fs::path> paths) {
  const std::scoped_lock lock(mutex_);
  auto other = std::make_shared<DiskCache>(place_);
  other->watched_ = watched_;
  for (const fs::path& path : paths) other->watched_.erase(path);
  return other;
}

std::optional<Fingerprint> DiskCache::contentsOf(std::span<const fs::path> paths,
                                                 const Task& task) {
  watch(paths);
  Fingerprint all = 0;
  for (const fs::path& path : paths) {
    if (path.empty()) continue;
    std::unique_lock lock(mutex_);
    Watched known = watched_.at(path);
    lock.unlock();
    if (known.stamp && !known.contents) known.contents = contentsUnder(path, task);
    if (!known.contents || stampUnder(path) != known.stamp) return std::nullopt;
    lock.lock();
    watched_[path] = known;
    all = fingerprintOf(all, *known.contents);
  }
  return all;
}

fs::path DiskCache::fileOf(Fingerprint key) const {
  return place_.folder /
         fmt::format("{:016x}{}", fingerprintOf(key, place_.program), kResultExtension);
}

std::optional<std::string> DiskCache::read(Fingerprint key) const {
  constexpr size_t kChecksumSize = 16;
  std::string entry = readFile(fileOf(key)).value_or("");
  if (entry.size() < kChecksumSize ||
      !entry.starts_with(checksumOf(key, std::string_view(entry).substr(kChecksumSize))))
    return std::nullopt;
  std::error_code ignored;
  last_write_time(fileOf(key), fs::file_time_type::clock::now(), ignored);
  return std::move(entry.erase(0, kChecksumSize));
}

void DiskCache::write(Fingerprint key, std::string_view bytes) const {
  // One result must not push all others out.
  if (std::ssize(bytes) > place_.budgetBytes / 2) return;
  std::error_code error;
  create_directories(place_.folder, error);
  // It holds the user's weights.
  permissions(place_.folder, fs::perms::owner_all, error);
  if (error) return;
  remove(fileOf(key), error);
  std::ofstream(fileOf(key), std::ios::binary) << checksumOf(key, bytes) << bytes;
  trim();
}

void DiskCache::trim() const try {
  std::vector<std::tuple<fs::file_time_type, uintmax_t, fs::path>> entries;
  for (const fs::directory_entry& entry : fs::directory_iterator(place_.folder)) {
    if (entry.path().extension() == kResultExtension && entry.is_regular_file())
      entries.emplace_back(entry.last_write_time(), entry.file_size(), entry.path());
  }
  std::ranges::sort(entries, std::greater());
  for (int64_t total = 0; const auto& [used, size, file] : entries) {
    total += static_cast<int64_t>(size);
    if (total > place_.budgetBytes) remove(file);
  }
} catch (const fs::filesystem_error&) {  // NOLINT(bugprone-empty-catch)
  // Another process is trimming too.
}

}  // namespace lowerdeck
