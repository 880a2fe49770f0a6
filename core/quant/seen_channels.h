#pragma once

#include <vector>

#include "core/quant/calibration.h"

namespace lowerdeck {

// Each channel's extremes, as far as the value's readers tell them apart.
std::vector<RealRange> seenChannelRanges(const Graph& graph, ValueId id,
                                         const ActivationStatistics& statistics);

}  // namespace lowerdeck
