#pragma once

#include <optional>
#include <unordered_set>

#include "core/tflite/engine/schedule.h"

namespace lowerdeck::device {

// A run of elementwise operators on 8-bit codes whose other operands have one value for each
// channel, as in a normalization, is a table for each channel. Those operands may be computed, so
// the tables are made on each run. This gives a stand-in for a node that ends such a chain or takes
// the mean of one, where that is quicker. The chain reaches back no further than a `needed` value.
std::optional<ScheduledNode> withChannelTables(const Graph& graph, const Node& node,
                                               const std::unordered_set<ValueId>& needed,
                                               Rounding rounding);

}  // namespace lowerdeck::device
