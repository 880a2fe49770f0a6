#pragma once

#include "core/graph/graph.h"
#include "core/graph/outcome.h"

namespace lowerdeck {

// `join` is a CONCATENATION whose result only moves on its way to an output.
Outcome splitOutput(const Graph& graph, const Node& join);

}  // namespace lowerdeck
