#pragma once

#include <unordered_set>

#include "core/graph/graph.h"

namespace lowerdeck {

// Finds each SOFTMAX whose scores are masked by a hugely negative constant, as in attention, and
// the nodes from the mask to it. One range for both would leave the real scores a single code.
std::unordered_set<NodeId> findMaskedNodes(const Graph& graph);

}  // namespace lowerdeck
