#pragma once

#include <vector>

#include "core/drawing/ordering.h"

namespace lowerdeck::drawing {

struct Placement {
  std::vector<double> x;  // By strand.
  // By strand: its neighbours in its first row, or -1.
  std::vector<int> leftNeighbour;
  std::vector<int> rightNeighbour;
};

// Joins strands into columns along the wires of highest priority that cross neither each other nor
// a lane. Then packs the columns in their order, each near the ones that it is wired to.
Placement placeStrands(const Weave& weave, const Order& order);

}  // namespace lowerdeck::drawing
