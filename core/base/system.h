#pragma once

#include <array>
#include <cstdio>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "core/base/files.h"

// All that Lowerdeck needs of the operating system beyond the standard library. What fails leaves
// its cause in errno.
namespace lowerdeck::os {

using FileHandle = std::unique_ptr<FILE, int (*)(FILE*)>;
// What writing to a file changes.
struct FileStamp {
  int64_t size = 0;
  std::array<int64_t, 2> written{};

  bool operator==(const FileStamp&) const = default;
};

FileHandle openFile(const std::filesystem::path& path, const char* mode);
// It has no name, and lives as long as the handle or a mapping of it.
FileHandle temporaryFile();
// Any thread may call it. Gives how many bytes it read, or -1.
int64_t readAt(FILE* file, size_t offset, std::span<std::byte> buffer);
std::optional<SharedBytes> mapFile(FILE* file, size_t size);
FileStamp stampOf(FILE* file);
bool syncToDisk(FILE* file);
bool isTerminal(FILE* file);
bool mayWrite(const std::filesystem::path& path);
void allowManyOpenFiles();

// Only this user can read it. Its name is the prefix and six random characters.
std::optional<std::filesystem::path> makePrivateFolder(const std::filesystem::path& prefix);
// Null if somebody else has the lock. It ends with the last pointer, or with the process.
std::shared_ptr<void> tryLockFolder(const std::filesystem::path& folder);

// No other thread may be running.
bool setVariable(const char* name, const char* value);
// Runs a program from the PATH, without a shell or standard streams, and gives its exit status.
std::optional<int> runToEnd(std::vector<std::string> words, const std::stop_token& stop);
// Where the system allows, the work goes on if this process is killed. It must not allocate.
void runPastOwnDeath(const std::function<void()>& work);

}  // namespace lowerdeck::os
