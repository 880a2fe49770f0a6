#pragma once

#include <vector>

#include "core/graph/graph.h"

namespace lowerdeck {

// The graph with other versions of these values, unchecked.
Graph withValues(const Graph& graph, const std::vector<Value>& values);

// Works out the types that follow from an edit, and gives the values whose type changes. It fails
// at the first node that suited its operands `before` and does not now. A free batch is also tried
// as 1, which is what it becomes.
Result<std::vector<Value>> retypedValues(const Graph& before, const Graph& after);

}  // namespace lowerdeck
