#pragma once

#include <functional>
#include <vector>

#include "core/base/files.h"

namespace lowerdeck {

// A file that is laid out but not yet in memory: its weights are loaded one at a time, as it is
// written.
class FileContents {
 public:
  FileContents() = default;
  explicit FileContents(std::string bytes) { append(std::move(bytes)); }

  void append(std::string bytes);
  // `load` gives exactly `size` bytes.
  void append(size_t size, std::function<SharedBytes()> load);
  void append(const FileContents& other);
  // Appends zeros until `ahead` more bytes would end on a multiple of `alignment`.
  void align(size_t alignment, size_t ahead = 0);

  size_t size() const { return size_; }
  // Hands the pieces to `take` in order, until it returns false. Says whether it never did.
  bool forEachPiece(const std::function<bool(std::string_view)>& take) const;
  std::string str() const;

 private:
  std::vector<std::function<SharedBytes()>> pieces_;
  size_t size_ = 0;
};

// As the function of this name for bytes in memory.
Result<void> writeFileAtomically(const std::filesystem::path& path, const FileContents& contents);

}  // namespace lowerdeck
