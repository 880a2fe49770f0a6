#pragma once

#include "core/graph/graph.h"
#include "core/samples/sample_source.h"

namespace lowerdeck {

// The inputs that look like a state, by their names and shapes, each with its likeliest output.
StatePairs suggestStatePairs(const Graph& graph);

// These pairs, and those of the graph's variables.
StatePairs withVariables(StatePairs pairs, const Graph& graph);

// Whether the graph has these inputs and outputs, and each output fits its input.
Result<void> checkStatePairs(const Graph& graph, const StatePairs& pairs);

// The first output that is not fed back; 0 if all are.
size_t mainOutputOf(const Graph& graph, const Streaming& streaming);

// "h=hn, c=cn"
std::string statePairsText(const StatePairs& pairs, std::string_view separator = ", ");

}  // namespace lowerdeck
