#pragma once

#include <unordered_set>
#include <vector>

#include "core/graph/graph.h"
#include "core/rules/options.h"

namespace lowerdeck {

// What becomes channel-last. Convolutions, pools and the like must. An operator that works in any
// order follows the bulk of its inputs, so that a Transpose is only left where the order matters.
struct AxisOrderPlan {
  std::unordered_set<NodeId> nodes;
  std::vector<size_t> inputs;  // Indices of ports.
  std::vector<size_t> outputs;
};

AxisOrderPlan planAxisOrder(const Graph& graph, IoLayout layout);

}  // namespace lowerdeck
