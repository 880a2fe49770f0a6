#pragma once

#include <filesystem>
#include <string>

#include "core/tensor/tensor.h"

namespace lowerdeck {

// Reads NumPy's format, versions 1 to 3, in either byte order and either element order.
Result<Tensor> parseNpy(const SharedBytes& file);

// The same for a file, which stays mapped. Errors start with the path.
Result<Tensor> readNpy(const std::filesystem::path& path);

Result<std::string> writeNpy(const Tensor& tensor);

}  // namespace lowerdeck
