#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "core/drawing/layout.h"

namespace lowerdeck::drawing {

// The states [begin, end) in which something exists.
struct Lifetime {
  static constexpr int64_t kForever = std::numeric_limits<int64_t>::max();

  int64_t begin = 0;
  int64_t end = kForever;

  bool contains(int64_t state) const { return begin <= state && state < end; }
  bool overlaps(const Lifetime& other) const { return begin < other.end && other.begin < end; }
};

// Every box and edge that a changing diagram ever has. An edge lives no longer than its boxes.
struct History {
  Diagram diagram;
  std::vector<Lifetime> boxLives;
  std::vector<Lifetime> edgeLives;
};

// One drawing for all states, so that nothing moves from one state to the next. What never exists
// at the same time shares room: a box takes the place of the one that it replaces, and an edge runs
// straight through the places of the boxes that it bypasses. A box's rectangle is that of its
// place, which may be larger than the box.
Drawing layOutHistory(const History& history);

}  // namespace lowerdeck::drawing
