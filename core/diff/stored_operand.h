#pragma once

#include <optional>

#include "core/graph/graph.h"

namespace lowerdeck {

// The constant behind an operand, in the type that the file stores it in. It looks through the
// nodes that only hand a constant on: Constant, Identity, DequantizeLinear, DEQUANTIZE and the
// like.
std::optional<Value> storedOperand(const Graph& graph, ValueId id);

// Whether it is such a node. What differs in it is reported at its readers.
bool carriesConstant(const Graph& graph, const Node& node);

}  // namespace lowerdeck
