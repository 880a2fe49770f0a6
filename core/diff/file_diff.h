#pragma once

#include <filesystem>

#include "core/diff/graph_diff.h"

namespace lowerdeck {

struct FileDiff {
  std::filesystem::path firstPath;
  std::filesystem::path secondPath;
  GraphDiff graphs;
  std::vector<Change> header;  // Producer, opsets and metadata, if the formats are the same.
  std::vector<std::string> notes;
};

// Beside a .tflite, an .onnx is lowered first, to that file's input shapes. So its normalizations
// and activations are inside its layers, as another converter has them too.
Result<FileDiff> diffFiles(const std::filesystem::path& first, const std::filesystem::path& second,
                           const Task& task);

}  // namespace lowerdeck
