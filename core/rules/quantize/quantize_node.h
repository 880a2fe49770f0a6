#pragma once

#include <map>

#include "core/graph/outcome.h"
#include "core/quant/plan.h"

namespace lowerdeck {

// The quantized constants that earlier steps made, by the float constant that each stands for.
using QuantizedConstants = std::multimap<ValueId, ValueId>;

Outcome quantizeNode(const Graph& graph, const Node& node, const NodePlan& plan,
                     const QuantizedConstants& constants);

}  // namespace lowerdeck
