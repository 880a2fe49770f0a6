#ifdef _WIN32

#include <io.h>
#include <windows.h>

#include <algorithm>
#include <cerrno>
#include <random>

#include "core/base/system.h"

namespace lowerdeck::os {
namespace {

HANDLE handleOf(FILE* file) { return reinterpret_cast<HANDLE>(_get_osfhandle(_fileno(file))); }

std::filesystem::path withRandomEnding(std::filesystem::path prefix) {
  return prefix += fmt::format("{:06x}", std::random_device()() % 0x1000000);
}

}  // namespace

FileHandle openFile(const std::filesystem::path& path, const char* mode) {
  return {_wfopen(path.c_str(), std::filesystem::path(mode).c_str()), fclose};
}

FileHandle temporaryFile() {
  std::error_code ignored;
  // "D" deletes it once it is closed.
  return openFile(withRandomEnding(std::filesystem::temp_directory_path(ignored) / "lowerdeck-"),
                  "w+bxD");
}

int64_t readAt(FILE* file, size_t offset, std::span<std::byte> buffer) {
  OVERLAPPED place{};
  place.Offset = static_cast<DWORD>(offset);
  place.OffsetHigh = static_cast<DWORD>(offset >> 32);
  DWORD count = 0;
  if (ReadFile(handleOf(file), buffer.data(), std::min<size_t>(buffer.size(), MAXLONG), &count,
               &place) ||
      GetLastError() == ERROR_HANDLE_EOF)
    return count;
  errno = EIO;
  return -1;
}

std::optional<SharedBytes> mapFile(FILE* file, size_t size) {
  const std::shared_ptr<void> mapping(
      CreateFileMappingW(handleOf(file), nullptr, PAGE_READONLY, 0, 0, nullptr), CloseHandle);
  void* address = MapViewOfFile(mapping.get(), FILE_MAP_READ, 0, 0, size);
  errno = ENOMEM;
  if (!address) return std::nullopt;
  return SharedBytes{std::shared_ptr<void>(address, UnmapViewOfFile),
                     {static_cast<const std::byte*>(address), size}};
}

FileStamp stampOf(FILE* file) {
  FILETIME written{};
  GetFileTime(handleOf(file), nullptr, nullptr, &written);
  return {_filelengthi64(_fileno(file)), {written.dwHighDateTime, written.dwLowDateTime}};
}

bool syncToDisk(FILE* file) { return _commit(_fileno(file)) == 0; }

bool isTerminal(FILE* file) { return _isatty(_fileno(file)) != 0; }

bool mayWrite(const std::filesystem::path& path) { return _waccess(path.c_str(), 2) == 0; }

void allowManyOpenFiles() { _setmaxstdio(2048); }

std::optional<std::filesystem::path> makePrivateFolder(const std::filesystem::path& prefix) {
  const std::filesystem::path folder = withRandomEnding(prefix);
  if (_wmkdir(folder.c_str()) != 0) return std::nullopt;
  return folder;
}

std::shared_ptr<void> tryLockFolder(const std::filesystem::path& folder) {
  HANDLE lock = CreateFileW((folder / "~lock").c_str(), GENERIC_WRITE, FILE_SHARE_DELETE, nullptr,
                            OPEN_ALWAYS, FILE_FLAG_DELETE_ON_CLOSE, nullptr);
  return lock == INVALID_HANDLE_VALUE ? nullptr : std::shared_ptr<void>(lock, CloseHandle);
}

bool setVariable(const char* name, const char* value) { return _putenv_s(name, value) == 0; }

std::optional<int> runToEnd(std::vector<std::string> words, const std::stop_token& stop) {
  std::wstring line;
  for (const std::string& word : words)
    line += L'"' + std::filesystem::path(word).native() + L"\" ";
  STARTUPINFOW start{.cb = sizeof(start), .dwFlags = STARTF_USESTDHANDLES};
  PROCESS_INFORMATION child{};
  if (!CreateProcessW(nullptr, line.data(), nullptr, nullptr, FALSE, CREATE_NO_WINDOW, nullptr,
                      nullptr, &start, &child)) {
    errno = GetLastError() == ERROR_FILE_NOT_FOUND ? ENOENT : EACCES;
    return std::nullopt;
  }
  CloseHandle(child.hThread);
  const std::shared_ptr<void> process(child.hProcess, CloseHandle);
  const std::stop_callback cancel(stop, [&] { TerminateProcess(process.get(), 1); });
  WaitForSingleObject(process.get(), INFINITE);
  DWORD status = 0;
  GetExitCodeProcess(process.get(), &status);
  return static_cast<int>(status);
}

void runPastOwnDeath(const std::function<void()>& work) { work(); }

}  // namespace lowerdeck::os

#endif
