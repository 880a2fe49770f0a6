#pragma once

#include "core/rewrite/rule.h"
#include "core/rules/options.h"

namespace lowerdeck {

Outcome foldScaleIntoLayer(const Graph& graph, const Node& node, SharedWeights sharing);
Outcome foldScaleIntoNextLayer(const Graph& graph, const Node& node, SharedWeights sharing);
Outcome foldPadIntoConv(const Graph& graph, const Node& node);
Outcome fuseActivation(const Graph& graph, const Node& node);
Outcome unfoldLayerNorm(const Graph& graph, const Node& node);

}  // namespace lowerdeck
