#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "core/base/result.h"

namespace lowerdeck {

// Read-only bytes that keep their storage alive.
struct SharedBytes {
  std::shared_ptr<const void> owner;
  std::span<const std::byte> bytes;

  SharedBytes slice(size_t offset, size_t size) const {
    return {owner, bytes.subspan(offset, size)};
  }
  std::string_view text() const {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
  }
};

// The errors of these functions start with the path.

Result<std::string> readFile(const std::filesystem::path& path);

// Maps a private copy of the file, so that overwriting or truncating the original cannot reach us.
Result<SharedBytes> snapshotFile(const std::filesystem::path& path);

// Replaces the file in one step: after a failure or a crash, the old contents are still there.
Result<void> writeFileAtomically(const std::filesystem::path& path, std::string_view contents);

}  // namespace lowerdeck
