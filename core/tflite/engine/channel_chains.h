#pragma once

#include <optional>
#include <unordered_set>

#include "core/tflite/engine/schedule.h"

// Quicker stand-ins for the two halves of a normalization. Each is empty where it does not apply.
namespace lowerdeck::device {

// A run of elementwise operators on 8-bit codes whose other operands have one value for each
// channel is a table for each channel. Those operands may be computed, so the tables are made on
// each run. The chain that the node ends reaches back no further than a value that is `needed` or
// has other readers.
std::optional<ScheduledNode> withChannelTables(const Graph& graph, const Node& node,
                                               const std::unordered_set<ValueId>& needed,
                                               Rounding rounding);

// The MEAN of the squares of a DEQUANTIZE reads the codes.
std::optional<ScheduledNode> asMeanOfSquares(const Graph& graph, const Node& node,
                                             Rounding rounding);

}  // namespace lowerdeck::device
