#pragma once

#include "core/quant/scheme_request.h"
#include "core/rewrite/timeline.h"

namespace lowerdeck {

// Finds the nodes of timeline.result() that each of options.layers addresses: those of that name,
// and those that came from a source node of that name. A node's own name wins over its sources'.
// Limits go only to the node that gives the layer's result.
SchemeRequest schemeRequestFor(const Timeline& timeline, Precision precision, Target target,
                               const QuantizationOptions& options);

}  // namespace lowerdeck
