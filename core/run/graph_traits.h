#pragma once

#include "core/graph/graph.h"

// What decides how a graph is best run in float.
namespace lowerdeck {

// Too large for an engine to keep a rearranged copy of them.
bool hasLargeWeights(const Graph& graph);

// It has no codes, no float16 and no bodies.
bool computesInFloat32(const Graph& graph);

}  // namespace lowerdeck
