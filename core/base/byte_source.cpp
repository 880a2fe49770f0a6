#include "core/base/byte_source.h"

#include <algorithm>
#include <vector>

#include "core/base/open_file.h"

namespace lowerdeck {

struct ByteSource::File {
  File(os::FileHandle opened, std::filesystem::path name)
      : handle(std::move(opened)), path(std::move(name)), stamp(os::stampOf(handle.get())) {}

  os::FileHandle handle;
  std::filesystem::path path;
  os::FileStamp stamp;
};

ByteSource::ByteSource(SharedBytes bytes)
    : memory_(std::move(bytes)), size_(memory_.bytes.size()) {}

ByteSource::ByteSource(std::shared_ptr<const File> file, size_t size)
    : file_(std::move(file)), size_(size) {}

Result<ByteSource> ByteSource::open(const std::filesystem::path& path, size_t largestCopy) {
  os::allowManyOpenFiles();
  OpenFile source = TRY(openForReading(path));
  if (source.size <= largestCopy) source = TRY(temporaryCopyOf(source, path));
  return ByteSource(std::make_shared<const File>(std::move(source.file), path), source.size);
}

Result<ByteSource> ByteSource::spool(const Stream& stream) {
  const std::filesystem::path name = "a file in the temporary folder (TMPDIR)";
  os::FileHandle file = os::temporaryFile();
  if (!file) return systemFailure(name, "make it");
  std::vector<std::byte> buffer(size_t{1} << 18);
  size_t size = 0;
  while (const size_t count = TRY(stream(buffer))) {
    if (fwrite(buffer.data(), 1, count, file.get()) != count)
      return systemFailure(name, "write it");
    size += count;
  }
  if (fflush(file.get()) != 0) return systemFailure(name, "write it");
  return ByteSource(std::make_shared<const File>(std::move(file), name), size);
}

ByteSource ByteSource::slice(size_t offset, size_t size) const {
  ByteSource part = *this;
  offset = std::min(offset, size_);
  part.offset_ += offset;
  part.size_ = std::min(size, size_ - offset);
  return part;
}

Result<SharedBytes> ByteSource::read() const {
  if (!file_) return memory_.slice(offset_, size_);
  const std::shared_ptr<std::byte> buffer(static_cast<std::byte*>(operator new(size_)),
                                          [](void* start) { operator delete(start); });
  size_t done = 0;
  while (done < size_) {
    const int64_t count =
        os::readAt(file_->handle.get(), offset_ + done, {buffer.get() + done, size_ - done});
    if (count < 0) return systemFailure(file_->path, "read it");
    if (count == 0) break;
    done += static_cast<size_t>(count);
  }
  // A write moves the stamp before it moves the bytes, so this sees any that came between.
  if (done < size_ || os::stampOf(file_->handle.get()) != file_->stamp) {
    return fail("{}: the file has changed since it was opened. Open it again.",
                file_->path.string());
  }
  return SharedBytes{buffer, {buffer.get(), size_}};
}

}  // namespace lowerdeck
