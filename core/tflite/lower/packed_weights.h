#pragma once

#include "core/rewrite/rule.h"

namespace lowerdeck::lowering {

inline constexpr RuleInfo kUnpackWeights{"unpack-weights", "Keep weights packed", "Weights of"};

// Whether it is a float layer whose weights are constant codes.
bool hasPackedWeights(const Graph& graph, const Node& node);

Outcome unpackWeights(const Graph& graph, const Node& node);

}  // namespace lowerdeck::lowering
