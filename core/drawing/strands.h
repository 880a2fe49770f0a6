#pragma once

#include <cstdint>
#include <vector>

#include "core/drawing/groups.h"
#include "core/drawing/layout.h"

namespace lowerdeck::drawing {

// Something that takes up room in the rows first to last, at one x: a box, or a lane of long edges.
struct Strand {
  int first = 0;
  int last = 0;
  double left = 0;  // How far it reaches to either side of its x.
  double right = 0;
  int next = -1;  // The piece in which a lane goes on; see joints.h.
};

// A connection across the gap between two rows.
struct Wire {
  int upper = 0;  // Strands.
  int lower = 0;
  int net = 0;
  int64_t priority = 0;  // The weight of the heaviest path through it.
};

// Edges that leave one port. Those that skip rows run down its lane and branch off it.
struct Net {
  int box = 0;
  int lane = -1;            // A strand, or -1.
  bool sharesPort = false;  // With the net before it.
};

// Where an edge runs: in its net, and at last along one wire into its lower box.
struct Course {
  int net = -1;  // -1 for a box's edge to itself.
  int gap = 0;
  int wire = 0;
  bool upwards = false;  // It closes a cycle, and was turned round.
};

// A diagram in rows. Its size is linear in the diagram's, however long the edges are.
struct Weave {
  int boxCount = 0;
  std::vector<Strand> strands;  // The boxes, then the lanes.
  Groups<int> starting;         // Strands by their first row.
  Groups<int> ending;           // Strands by their last row.
  Groups<Wire> gaps;            // Gap r lies below row r.
  std::vector<Net> nets;        // Those of one box are next to each other.
  std::vector<Course> courses;  // By edge.

  int rowCount() const { return starting.count(); }
  int strandCount() const { return static_cast<int>(strands.size()); }
  bool isLane(int strand) const { return strand >= boxCount; }
  bool isJoint(const Wire& wire) const { return strands[wire.upper].next == wire.lower; }
  // Sorts the strands into their rows, and the wires into their gaps.
  void index(int rowCount, const Groups<Wire>::Entries& wires);
};

Weave weaveStrands(const Diagram& diagram);

}  // namespace lowerdeck::drawing
