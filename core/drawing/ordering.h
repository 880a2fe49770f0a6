#pragma once

#include <vector>

#include "core/drawing/strands.h"

namespace lowerdeck::drawing {

// One left-to-right order of all strands. Each row shows the strands that it has in this order, so
// lanes never cross each other, and no row has to list the lanes that only pass through it.
struct Order {
  explicit Order(std::vector<int> leftToRight);

  std::vector<int> strands;
  std::vector<int> ranks;  // By strand: its index in `strands`.
};

// Sweeps up and down with the median heuristic, and sifts the order with the fewest crossings.
Order orderStrands(const Weave& weave);

}  // namespace lowerdeck::drawing
