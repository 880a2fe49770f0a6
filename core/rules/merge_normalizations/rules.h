#pragma once

#include "core/rewrite/rule.h"

namespace lowerdeck {

Outcome mergeBatchNorm(const Graph& graph, const Node& node);
Outcome mergeGroupNorm(const Graph& graph, const Node& node);
Outcome mergeLayerNorm(const Graph& graph, const Node& node);
Outcome decomposeMeanVarianceNorm(const Graph& graph, const Node& node);
Outcome decomposeLpNorm(const Graph& graph, const Node& node);
Outcome decomposeRmsNorm(const Graph& graph, const Node& node);

// What exporters write out as primitives.
Outcome recogniseLayerNorm(const Graph& graph, const Node& node);
Outcome absorbIntoLayerNorm(const Graph& graph, const Node& node);
Outcome removeNanGuard(const Graph& graph, const Node& node);
Outcome recogniseGelu(const Graph& graph, const Node& node);
Outcome recogniseHardSwish(const Graph& graph, const Node& node);

// No match if each of the node's inputs after the first has one number for each channel.
Outcome checkChannelParameters(const Graph& graph, const Node& node);

}  // namespace lowerdeck
