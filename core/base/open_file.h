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

// It has no name, and lives as long as its handle or a mapping of it.
Result<OpenFile> temporaryCopyOf(const OpenFile& source, const std::filesystem::path& path);

}  // namespace lowerdeck
