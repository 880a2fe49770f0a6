#pragma once

#include <string>

#include "core/graph/graph.h"

namespace lowerdeck {

struct TfliteDialect {
  // For NeuroPilot: per-channel weights carry each channel's min and max, and layers name the type
  // of their bias.
  bool mediaTek = false;
};

// Serializes a graph of tfl.* nodes with static shapes. The same graph gives the same bytes.
// Whether a target runs the result is not checked here: see findBlockers.
Result<std::string> writeTflite(const Graph& graph, TfliteDialect dialect = {});

}  // namespace lowerdeck
