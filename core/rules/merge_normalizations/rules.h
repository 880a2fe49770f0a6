#pragma once

#include "core/rewrite/rule.h"

namespace lowerdeck {

Outcome mergeBatchNorm(const Graph& graph, const Node& node);

}  // namespace lowerdeck
