#pragma once

#include <functional>

#include "core/base/files.h"

namespace lowerdeck {

// A stretch of a file, or of memory, that is read only when asked. Any thread may read it.
class ByteSource {
 public:
  static constexpr size_t kLargestCopy = size_t{64} << 20;

  ByteSource() = default;
  explicit ByteSource(SharedBytes bytes);

  // A file of up to `largestCopy` bytes is copied first, so nothing that happens to it can reach
  // us. A larger one is read in place: it may be moved, removed or replaced, but once it is written
  // to, every read fails. Errors start with the path.
  static Result<ByteSource> open(const std::filesystem::path& path,
                                 size_t largestCopy = kLargestCopy);

  // Fills a buffer and says with how much; 0 is the end.
  using Stream = std::function<Result<size_t>(std::span<std::byte>)>;
  // All that the stream gives, in a temporary file.
  static Result<ByteSource> spool(const Stream& stream);

  size_t size() const { return size_; }
  // At most `size` bytes: it ends where this source does.
  ByteSource slice(size_t offset, size_t size = SIZE_MAX) const;
  Result<SharedBytes> read() const;

 private:
  struct File;
  ByteSource(std::shared_ptr<const File> file, size_t size);

  std::shared_ptr<const File> file_;
  SharedBytes memory_;  // Without a file.
  size_t offset_ = 0;
  size_t size_ = 0;
};

}  // namespace lowerdeck
