#include "core/base/files.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <system_error>

namespace lowerdeck {
namespace {

using File = std::unique_ptr<FILE, int (*)(FILE*)>;

Failure systemFailure(const std::filesystem::path& path, std::string_view action) {
  return fail("{}: cannot {}: {}.", path.string(), action, std::generic_category().message(errno));
}

struct OpenFile {
  File file;
  size_t size = 0;
};

Result<OpenFile> openForReading(const std::filesystem::path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return systemFailure(path, "open it");
  if (!S_ISREG(status.st_mode)) {
    return fail("{}: this is {}a file.", path.string(),
                S_ISDIR(status.st_mode) ? "a folder, not " : "not ");
  }
  File file(fopen(path.c_str(), "rbe"), fclose);
  if (!file) return systemFailure(path, "open it");
  return OpenFile{std::move(file), static_cast<size_t>(status.st_size)};
}

bool writeAndSync(const std::filesystem::path& path, std::string_view contents) {
  const File file(fopen(path.c_str(), "wbe"), fclose);
  return file && fwrite(contents.data(), 1, contents.size(), file.get()) == contents.size() &&
         fflush(file.get()) == 0 && fsync(fileno(file.get())) == 0;
}

}  // namespace

Result<std::string> readFile(const std::filesystem::path& path) {
  const OpenFile source = TRY(openForReading(path));
  std::string contents(source.size, '\0');
  contents.resize(fread(contents.data(), 1, source.size, source.file.get()));
  if (ferror(source.file.get()) != 0) return systemFailure(path, "read it");
  return contents;
}

Result<SharedBytes> snapshotFile(const std::filesystem::path& path) {
  const OpenFile source = TRY(openForReading(path));
  const File copy(tmpfile(), fclose);  // It has no name, and lives as long as the mapping.
  if (!copy) return systemFailure(path, "make a temporary copy");
  size_t size = 0;
  while (size < source.size) {
    const ssize_t sent =
        sendfile(fileno(copy.get()), fileno(source.file.get()), nullptr, source.size - size);
    if (sent < 0) return systemFailure(path, "make a temporary copy");
    if (sent == 0) break;
    size += static_cast<size_t>(sent);
  }
  if (size == 0) return SharedBytes{};

  void* address = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, fileno(copy.get()), 0);
  if (address == MAP_FAILED) return systemFailure(path, "map it");
  return SharedBytes{std::shared_ptr<void>(address, [size](void* start) { munmap(start, size); }),
                     {static_cast<const std::byte*>(address), size}};
}

Result<void> writeFileAtomically(const std::filesystem::path& path, std::string_view contents) {
  std::error_code error;
  // Through a symbolic link, replace the file and not the link.
  const std::filesystem::path target = std::filesystem::weakly_canonical(path, error);
  if (error) return fail("{}: cannot write it: {}.", path.string(), error.message());
  const std::filesystem::file_status old = std::filesystem::status(target, error);
  if (exists(old) && !is_regular_file(old)) {
    return fail("{}: cannot write it: it exists and is not a file.", path.string());
  }

  static std::atomic<int> serial = 0;
  const std::filesystem::path partial =
      target.parent_path() / fmt::format(".lowerdeck-{}-{}.partial", getpid(), serial++);
  if (writeAndSync(partial, contents) &&
      (!exists(old) || chmod(partial.c_str(), static_cast<mode_t>(old.permissions())) == 0) &&
      rename(partial.c_str(), target.c_str()) == 0) {
    return {};
  }
  const Failure failure = systemFailure(path, "write it");
  unlink(partial.c_str());
  return failure;
}

}  // namespace lowerdeck
