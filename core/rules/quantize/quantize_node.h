#pragma once

#include "core/graph/outcome.h"
#include "core/quant/plan.h"

namespace lowerdeck {

Outcome quantizeNode(const Graph& graph, const Node& node, const NodePlan& plan);

}  // namespace lowerdeck
