#pragma once

#include "core/ops/tfl/target.h"
#include "core/rewrite/rule.h"

namespace lowerdeck::lowering {

inline constexpr RuleInfo kMatchGivenScales{
    "match-given-scales", "Fit a quantized model's scales to the kernels", "Rescale at"};

// A model that comes quantized may give any tensor any scale, or none. TFLite's kernels are not so
// free. This puts a QUANTIZE where a kernel needs another scale, and computes in float, between
// DEQUANTIZE and QUANTIZE, what no integer kernel can.
Outcome matchGivenScales(const Graph& graph, const Node& node, Target target);

}  // namespace lowerdeck::lowering
