#pragma once

#include "core/graph/graph.h"

namespace lowerdeck {

// The type that a QuantizeLinear's output or a DequantizeLinear's input really has: int8 or int32
// codes with their scales. uint8 becomes int8, with every zero point 128 lower. Fails on what
// TFLite cannot hold.
Result<TensorType> givenTypeOf(const Graph& graph, const Node& node);

}  // namespace lowerdeck
