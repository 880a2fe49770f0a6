#pragma once

#include <filesystem>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/graph/graph.h"

namespace lowerdeck {

// Tensors that a device computed.
struct BoardDump {
  int64_t runCount = 0;
  // One for each run, in the model's type.
  std::unordered_map<ValueId, std::vector<Tensor>> tensors;
  std::vector<std::string> notes;
};

// Reads an .npz, one file, or a folder of raw or .npy files. `model` is as it was read from its
// .tflite. A name is a tensor's, perhaps with "_" for its punctuation, or its index in the file.
// Errors start with the path.
Result<BoardDump> readBoardDump(const std::filesystem::path& path, const Graph& model);

}  // namespace lowerdeck
