#pragma once

#include <span>

#include "core/graph/graph.h"

namespace lowerdeck {

// For each node of a run, the values that it reads or makes and that no later node reads. The
// graph's outputs and constants and the `kept` values are never among them.
std::vector<ValueIds> lastUsesIn(const Graph& graph, std::span<const Node* const> order,
                                 const ValueIds& kept = {});

}  // namespace lowerdeck
