#pragma once

#include <unordered_set>

#include "core/tflite/engine/schedule.h"

namespace lowerdeck::device {

bool holdsByteCodes(const TensorType& type);
// Each result depends on the operands at its own place, and not on where that is.
bool treatsElementsAlike(const Graph& graph, const Node& node);

// What elementwise operators and constants of one element make of a tensor of 8-bit codes, such as
// x * LOGISTIC(x) or GELU(DEQUANTIZE(x)), is one lookup of those codes. Each node of such a chain
// becomes that lookup where it is quicker, and does nothing if its result is then neither read nor
// wanted. The same goes for the stand-ins of channel_chains.h. The order and the ids of the nodes
// stay.
std::vector<ScheduledNode> withChainsAsTables(const Graph& graph, std::vector<ScheduledNode> nodes,
                                              const std::unordered_set<ValueId>& wanted,
                                              Rounding rounding);

}  // namespace lowerdeck::device
