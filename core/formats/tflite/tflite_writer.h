#pragma once

#include <string>

#include "core/graph/graph.h"

namespace lowerdeck {

// Serializes a graph of tfl.* nodes with static shapes. The same graph gives the same bytes.
// Whether a target runs the result is not checked here: see findBlockers.
Result<std::string> writeTflite(const Graph& graph);

}  // namespace lowerdeck
