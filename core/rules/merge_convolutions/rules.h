#pragma once

#include <unordered_map>

#include "core/rewrite/rule.h"

namespace lowerdeck {

Outcome mergeConv(const Graph& graph, const Node& node);
Outcome mergeConvTranspose(const Graph& graph, const Node& node);
Outcome mergeDense(const Graph& graph, const Node& node);

// The different weights that the rule has met so far.
using WeightsByName = std::unordered_map<std::string, ValueIds>;
Outcome shareWeights(const Graph& graph, const Node& node, WeightsByName& seen);

// "constant weights of 96×1×3×3 and no bias"
std::string mergedOperandsText(const Graph& graph, const Node& node);

}  // namespace lowerdeck
