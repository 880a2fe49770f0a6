#include "core/base/files.h"

#include <sys/mman.h>

#include "core/base/file_contents.h"
#include "core/base/open_file.h"

namespace lowerdeck {

Result<std::string> readFile(const std::filesystem::path& path) {
  const OpenFile source = TRY(openForReading(path));
  std::string contents(source.size, '\0');
  contents.resize(fread(contents.data(), 1, source.size, source.file.get()));
  if (ferror(source.file.get()) != 0) return systemFailure(path, "read it");
  return contents;
}

Result<SharedBytes> snapshotFile(const std::filesystem::path& path) {
  const OpenFile copy = TRY(temporaryCopyOf(TRY(openForReading(path)), path));
  const size_t size = copy.size;
  if (size == 0) return SharedBytes{};

  void* address = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, fileno(copy.file.get()), 0);
  if (address == MAP_FAILED) return systemFailure(path, "map it");
  return SharedBytes{std::shared_ptr<void>(address, [size](void* start) { munmap(start, size); }),
                     {static_cast<const std::byte*>(address), size}};
}

Result<void> writeFileAtomically(const std::filesystem::path& path, std::string_view contents) {
  FileContents borrowed;
  borrowed.append(contents.size(),
                  [contents] { return SharedBytes{nullptr, std::as_bytes(std::span(contents))}; });
  return writeFileAtomically(path, borrowed);
}

}  // namespace lowerdeck
