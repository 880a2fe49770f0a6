#pragma once

#include "core/edit/edit.h"
#include "core/graph/graph.h"

namespace lowerdeck {

// What edits can change the values of: a constant, or the output of a Constant node. It tests false
// for any other value.
Constant editableConstant(const Graph& graph, ValueId value);

// Up to `count` of the numbers that its elements stand for, from `start`. None if that is outside.
edit::Numbers realNumbersOf(const Graph& graph, ValueId constant, int64_t start, int64_t count);

}  // namespace lowerdeck
