#pragma once

#include <filesystem>

#include "core/graph/graph.h"

namespace lowerdeck {

// The format that a path's extension names, in any case; otherwise an error that lists them.
Result<ModelFormat> formatOf(const std::filesystem::path& path);

// Reads an .onnx or a .tflite file. Errors start with the path.
Result<Graph> openModel(const std::filesystem::path& path);

}  // namespace lowerdeck
