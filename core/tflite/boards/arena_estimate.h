#pragma once

#include "core/backend/arena.h"
#include "core/graph/graph.h"

namespace lowerdeck {

// For a graph of tfl.* operators with static shapes, whether or not TFLite Micro has their kernels.
ArenaEstimate estimateArena(const Graph& graph, BoardKernels kernels = BoardKernels::Host);

// What an activation takes there.
int64_t arenaBytesOf(const TensorType& type);

// An arena that is large enough with the reference kernels and with CMSIS-NN's, on any Cortex-M,
// and while TFLite Micro plans it. In whole KB.
int64_t arenaToReserve(const Graph& graph);

}  // namespace lowerdeck
