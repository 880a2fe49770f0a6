#pragma once

#include <unordered_map>

#include "core/graph/graph.h"

namespace lowerdeck {

// Finds the nodes that compute a divisor, or another operand at which 0 gives infinity: the
// variance of a normalization and the epsilon added to it, say. In int8 a small one would round to
// 0. Each is mapped to the node that divides.
std::unordered_map<NodeId, const Node*> findDivisorNodes(const Graph& graph);

// Finds the arithmetic whose results become whole numbers: indices, sizes, the corners of a
// sampling grid, or which boxes remain. A small error would move those by a whole step. Each is
// mapped to the node that rounds.
std::unordered_map<NodeId, const Node*> findPositionNodes(const Graph& graph);

}  // namespace lowerdeck
