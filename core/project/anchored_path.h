#pragma once

#include <filesystem>

#include "core/base/result.h"

namespace lowerdeck {

// The absolute path with the links among its folders resolved, so that ".." can be taken
// literally. Its last part stays: a link named model.onnx may lead to a file with no extension.
Result<std::filesystem::path> anchoredPath(const std::filesystem::path& path);

}  // namespace lowerdeck
