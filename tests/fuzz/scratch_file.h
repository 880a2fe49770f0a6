#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string_view>

namespace lowerdeck {

// Puts the bytes in this process's file of that extension, in the working directory.
std::filesystem::path scratchFile(std::span<const uint8_t> bytes, std::string_view extension);

}  // namespace lowerdeck
