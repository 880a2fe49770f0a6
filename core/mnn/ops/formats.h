#pragma once

#include "core/mnn/ops/operator.h"

namespace lowerdeck::mnn {

// The tag of a value among a file's operators. Other nodes pass on that of their first input, and
// an input has the one that its reader expects.
Format formatOf(const Graph& graph, ValueId id);

// The value from before any conversions. In a file they are all one tensor.
ValueId tensorBehind(const Graph& graph, ValueId id);

}  // namespace lowerdeck::mnn
