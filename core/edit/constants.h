#pragma once

#include "core/graph/graph.h"

namespace lowerdeck {

// What edits can change the values of: a constant, or the output of a Constant node. It tests false
// for any other value.
Constant editableConstant(const Graph& graph, ValueId value);

}  // namespace lowerdeck
