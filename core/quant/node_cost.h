#pragma once

#include <cstdint>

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

}  // namespace lowerdeck
