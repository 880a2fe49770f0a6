#pragma once

#include <filesystem>

#include "core/base/system.h"

// What readers and writers of files share. Errors start with the path.
namespace lowerdeck {

struct OpenFile {
  os::FileHandle file;
  size_t size = 0;
};

// "<path>: cannot <action>: <what errno says>."
Failure systemFailure(const std::filesystem::path& path, std::string_view action);

Result<OpenFile> openForReading(const std::filesystem::path& path);

// It has no name, and lives as long as the handle or a mapping of it.
Result<OpenFile> temporaryCopyOf(const OpenFile& source, const std::filesystem::path& path);

}  // namespace lowerdeck
