#pragma once

#include "core/raise/raise.h"
#include "core/rewrite/rule.h"
#include "core/rules/options.h"

namespace lowerdeck {

Outcome mergePool(const Graph& graph, const Node& node);

// Channel shuffles.
Outcome readPastShuffles(const Graph& graph, const Node& node);
Outcome foldChannelOrder(const Graph& graph, const Node& node);
Outcome groupFilters(const Graph& graph, const Node& node);

// The plan, one place at a time.
Outcome moveInput(const Graph& graph, size_t index);
Outcome moveNode(const Graph& graph, const Node& node);
Outcome moveOutput(const Graph& graph, size_t index);

// TFLite models take and give float32, whatever float type the source has.
Outcome widenInput(const Graph& graph, size_t index);
Outcome widenOutput(const Graph& graph, size_t index);

// Clearing up the frontier.
Outcome mergeTransposes(const Graph& graph, const Node& node);
Outcome mergeRearrangements(const Graph& graph, const Node& node);
Outcome mergeReshapes(const Graph& graph, const Node& node);
Outcome foldTransposeIntoDense(const Graph& graph, const Node& node, SharedWeights sharing);
Outcome explainTranspose(const Graph& graph, const Node& node);

}  // namespace lowerdeck
