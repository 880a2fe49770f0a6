#pragma once

#include <filesystem>

#include "core/base/task.h"
#include "core/graph/graph.h"

namespace lowerdeck {

// Reads the file and holds it against the graph that it was written from, one constant at a time.
// Both have the same inputs and outputs. A .tflite has the same operators, wiring, scales and
// constants. An .onnx spells one node as several, so it must only be a valid graph that has every
// layer's weights and every constant of an ONNX node.
Result<void> verifyWritten(const Graph& graph, const std::filesystem::path& path, const Task& task);

}  // namespace lowerdeck
