#include "core/base/open_file.h"

#include <cerrno>
#include <system_error>
#include <vector>

namespace lowerdeck {
namespace {

bool isLfsPointer(FILE* file) {
  constexpr std::string_view kStart = "version https://git-lfs";
  std::string start(kStart.size(), '\0');
  start.resize(fread(start.data(), 1, start.size(), file));
  return fseek(file, 0, SEEK_SET) == 0 && start == kStart;
}

}  // namespace

Failure systemFailure(const std::filesystem::path& path, std::string_view action) {
  return fail("{}: cannot {}: {}.", path.string(), action, std::generic_category().message(errno));
}

Result<OpenFile> openForReading(const std::filesystem::path& path) {
  std::error_code error;
  const std::filesystem::file_status kind = status(path, error);
  if (error) return fail("{}: cannot open it: {}.", path.string(), error.message());
  if (!is_regular_file(kind))
    return fail("{}: this is {}a file.", path.string(),
                is_directory(kind) ? "a folder, not " : "not ");
  os::FileHandle file = os::openFile(path, "rb");
  if (!file) return systemFailure(path, "open it");
  if (isLfsPointer(file.get())) {
    return fail("{}: this is a Git LFS pointer, not the file itself. Run 'git lfs pull'.",
                path.string());
  }
  const auto size = static_cast<size_t>(os::stampOf(file.get()).size);
  return OpenFile{std::move(file), size};
}

Result<OpenFile> temporaryCopyOf(const OpenFile& source, const std::filesystem::path& path) {
  OpenFile copy{os::temporaryFile()};
  if (!copy.file) return systemFailure(path, "copy it to the temporary folder (TMPDIR)");
  std::vector<char> buffer(size_t{1} << 18);
  while (const size_t count = fread(buffer.data(), 1, buffer.size(), source.file.get())) {
    if (fwrite(buffer.data(), 1, count, copy.file.get()) != count) break;
    copy.size += count;
  }
  if (ferror(source.file.get()) != 0) return systemFailure(path, "read it");
  if (ferror(copy.file.get()) != 0 || fflush(copy.file.get()) != 0) {
    return systemFailure(path, "copy it to the temporary folder (TMPDIR)");
  }
  return copy;
}

}  // namespace lowerdeck
