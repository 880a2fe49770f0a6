#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>

#include "core/base/result.h"

// What readers and writers of files share. Errors start with the path.
namespace lowerdeck {

using FileHandle = std::unique_ptr<FILE, int (*)(FILE*)>;

struct OpenFile {
  FileHandle file;
  size_t size = 0;
};

// "<path>: cannot <action>: <what errno says>."
Failure systemFailure(const std::filesystem::path& path, std::string_view action);

Result<OpenFile> openForReading(const std::filesystem::path& path);

// These have no name, and live as long as the handle or a mapping of it.
FileHandle temporaryFile();  // Null if it cannot be made.
Result<OpenFile> temporaryCopyOf(const OpenFile& source, const std::filesystem::path& path);

}  // namespace lowerdeck
