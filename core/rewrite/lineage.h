#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/rewrite/timeline.h"

namespace lowerdeck {

// The names of the source nodes that a node came from.
std::vector<std::string> sourceNamesOf(const Timeline& timeline, const Node& node);

// What stands for a node in another state of the same timeline: the node itself if it is there,
// and otherwise the nodes that share a source node with it, in id order.
std::vector<NodeId> counterpartsIn(const Graph& graph, const Node& node);

// Follows a value's derivations back to a value that `graph` has: from an int8 tensor to the float
// tensor that it stands for, say. Transposing that one by the permutation lines the two up.
std::optional<Derivation> traceTo(const Timeline& timeline, ValueId value, const Graph& graph);

}  // namespace lowerdeck
