#pragma once

#include "core/rewrite/rule.h"

namespace lowerdeck {

Outcome mergeConv(const Graph& graph, const Node& node);
Outcome mergeConvTranspose(const Graph& graph, const Node& node);
Outcome mergeDense(const Graph& graph, const Node& node);

// "constant weights of 96×1×3×3 and no bias"
std::string mergedOperandsText(const Graph& graph, const Node& node);

}  // namespace lowerdeck
