#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "core/samples/arrays/stored_array.h"

namespace lowerdeck {

struct NamedTensor {
  std::string name;
  Tensor tensor;
};

// The arrays in the archive's order. Errors start with the path.
// If it has any of the `preferred` arrays, the others are not read.
Result<std::vector<NamedArray>> openNpz(const std::filesystem::path& path,
                                        std::span<const std::string> preferred = {});
// The same, with all elements read.
Result<std::vector<NamedTensor>> readNpz(const std::filesystem::path& path,
                                         std::span<const std::string> preferred = {});

// The same arrays always give the same bytes. Their names must differ.
Result<std::string> writeNpz(std::span<const NamedTensor> arrays);

}  // namespace lowerdeck
