#pragma once

#include "core/graph/graph.h"
#include "core/graph/patch.h"

namespace lowerdeck {

// A body that new nodes can be added to, since it knows the ids that the model has drawn.
Graph openBody(const Graph& graph, const Node& node, size_t body);

// The patch of the outer graph that applies `inner` to an open body. The types of the body's
// inputs and outputs must stay as they are.
Patch withinBody(const Graph& graph, const Node& node, size_t body, Patch inner);

}  // namespace lowerdeck
