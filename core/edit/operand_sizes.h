#pragma once

#include "core/graph/node.h"

namespace lowerdeck {

// What libonnx's inference takes on trust: that weights and parameters have the data's channels,
// that a Reshape keeps the count of elements, and that a window fits.
Result<void> checkOperandSizes(const Node& node, const Operands& operands, const Types& outputs);

}  // namespace lowerdeck
