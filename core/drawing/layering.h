#pragma once

#include <span>
#include <vector>

#include "core/drawing/layout.h"

namespace lowerdeck::drawing {

// The row of each box. The two ends of an edge get different rows, and the edge points downwards
// unless it closes a cycle. Each box stands directly above its first reader, so constants and side
// branches stay near the place where they are used.
std::vector<int> assignRows(int boxCount, std::span<const Edge> edges);

}  // namespace lowerdeck::drawing
