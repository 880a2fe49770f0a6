#include "core/base/files.h"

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
  const std::optional<SharedBytes> mapped =
      copy.size == 0 ? SharedBytes{} : os::mapFile(copy.file.get(), copy.size);
  if (!mapped) return systemFailure(path, "map it");
  return *mapped;
}

Result<void> writeFileAtomically(const std::filesystem::path& path, std::string_view contents) {
  FileContents borrowed;
  borrowed.append(contents.size(),
                  [contents] { return SharedBytes{nullptr, std::as_bytes(std::span(contents))}; });
  return writeFileAtomically(path, borrowed);
}

}  // namespace lowerdeck
