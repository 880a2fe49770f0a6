#include "core/base/open_file.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <vector>

namespace lowerdeck {
namespace {

bool isLfsPointer(FILE* file) {
  constexpr std::string_view kStart = "version https://git-lfs";
  std::string start(kStart.size(), '\0');
  return pread(fileno(file), start.data(), start.size(), 0) > 0 && start == kStart;
}

}  // namespace

Failure systemFailure(const std::filesystem::path& path, std::string_view action) {
  return fail("{}: cannot {}: {}.", path.string(), action, std::generic_category().message(errno));
}

Result<OpenFile> openForReading(const std::filesystem::path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return systemFailure(path, "open it");
  if (!S_ISREG(status.st_mode)) {
    return fail("{}: this is {}a file.", path.string(),
                S_ISDIR(status.st_mode) ? "a folder, not " : "not ");
  }
  FileHandle file(fopen(path.c_str(), "rb"), fclose);
  if (!file) return systemFailure(path, "open it");
  if (isLfsPointer(file.get())) {
    return fail("{}: this is a Git LFS pointer, not the file itself. Run 'git lfs pull'.",
                path.string());
  }
  return OpenFile{std::move(file), static_cast<size_t>(status.st_size)};
}

FileHandle temporaryFile() {
  std::error_code ignored;
  std::string name = (std::filesystem::temp_directory_path(ignored) / "lowerdeck-XXXXXX").string();
  const int file = mkstemp(name.data());
  if (file < 0) return {nullptr, fclose};
  unlink(name.c_str());
  return {fdopen(file, "w+b"), fclose};
}

Result<OpenFile> temporaryCopyOf(const OpenFile& source, const std::filesystem::path& path) {
  OpenFile copy{temporaryFile()};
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
