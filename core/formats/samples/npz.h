#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "core/tensor/tensor.h"

namespace lowerdeck {

struct NamedTensor {
  std::string name;
  Tensor tensor;
};

// The arrays in the archive's order. Errors start with the path.
Result<std::vector<NamedTensor>> readNpz(const std::filesystem::path& path);

// The same arrays always give the same bytes. Their names must differ.
Result<std::string> writeNpz(std::span<const NamedTensor> arrays);

}  // namespace lowerdeck
