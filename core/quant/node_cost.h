#pragma once

#include <cstdint>

#include "core/backend/target.h"
#include "core/graph/graph.h"

namespace lowerdeck {

// What one run of a node takes. A free batch counts as 1, and another unknown size as nothing.
struct NodeCost {
  int64_t multiplyAdds = 0;  // Of convolutions, matrix products and recurrent layers.
  int64_t weightBytes = 0;   // Of its constants, other than shapes and indices.
  int64_t outputBytes = 0;
  ElementType output = ElementType::Unknown;   // As stored.
  ElementType filters = ElementType::Unknown;  // Likewise; Unknown unless it has filters.

  bool operator==(const NodeCost&) const = default;
};

// For a node of any state, from ONNX's operators to TFLite's.
NodeCost costOf(const Graph& graph, const Node& node, const OpDescription& description);

// The multiply-adds of one run of a lowered graph, and what else takes as long.
double workOf(const Graph& graph);

// The same work, weighed by how fast the target does it in each type, and by whether its
// accelerator takes it. The unit is one int8 multiply-add.
double timeOf(const Graph& graph, Target target, bool asIfAllTaken = false);

// The share of a lowered graph's multiply-adds in each type that it has, largest first. The types
// are named as the schemes are: "int8", "int16", "int4", "dynamic", "fp16" and "float".
std::vector<std::pair<std::string, double>> multiplyAddShares(const Graph& graph);

}  // namespace lowerdeck
