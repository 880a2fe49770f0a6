#pragma once

#include <filesystem>
#include <string>

#include "core/samples/arrays/stored_array.h"

namespace lowerdeck {

// Reads NumPy's format, versions 1 to 3, in either byte order and either element order.
Result<StoredArray> openNpy(const ByteSource& file);
// Errors start with the path.
Result<StoredArray> openNpy(const std::filesystem::path& path);

// Needs only the start of a file.
Result<size_t> declaredNpyBytes(const ByteSource& start);

// The two that open, with all elements read.
Result<Tensor> parseNpy(const SharedBytes& file);
Result<Tensor> readNpy(const std::filesystem::path& path);

Result<std::string> writeNpy(const Tensor& tensor);

}  // namespace lowerdeck
