#pragma once

#include "core/graph/outcome.h"
#include "core/quant/plan.h"

namespace lowerdeck {

Outcome decomposeHardSwish(const Graph& graph, const Node& node);

// The ranges of the values inside that rule's patch, which calibration never saw.
KnownRanges innerRangesOf(const Patch& decomposition);

}  // namespace lowerdeck
