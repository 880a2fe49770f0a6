#include "tests/fuzz/scratch_file.h"

#include <fmt/core.h>
#include <unistd.h>

#include <fstream>

namespace lowerdeck {

std::filesystem::path scratchFile(std::span<const uint8_t> bytes, std::string_view extension) {
  std::filesystem::path path = fmt::format("input-{}{}", getpid(), extension);
  std::ofstream(path, std::ios::binary)
      .write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
  return path;
}

}  // namespace lowerdeck
