#pragma once

#include <string>
#include <vector>

#include "core/graph/graph.h"

namespace lowerdeck {

// The methods of tflite::MicroMutableOpResolver that register the graph's operators, each once and
// in alphabetical order: "AddConv2D". TFLite Micro must have them all.
std::vector<std::string> resolverMethodsOf(const Graph& graph);

}  // namespace lowerdeck
