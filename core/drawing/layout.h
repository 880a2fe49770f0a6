#pragma once

#include <vector>

#include "core/drawing/geometry.h"

namespace lowerdeck::drawing {

struct Box {
  double width = 0;
  double height = 0;
  double labelWidth = 0;  // Kept free to the right of the edges that leave it.
  int weight = 1;         // The path whose boxes weigh most is drawn straight.
};

// Edges that leave the same port of a box share one trunk.
struct Edge {
  int from = 0;
  int to = 0;
  int port = 0;  // Not negative.
};

struct Diagram {
  std::vector<Box> boxes;
  std::vector<Edge> edges;  // They may form cycles.
};

// A label fits in a band of this height below its box.
inline constexpr double kLabelBand = 28;
// An edge that enters a box from the side does so this far below the top, or at the bottom.
inline constexpr double kSideEntryDepth = 24;
// An edge runs straight for this long before it enters a box from above.
inline constexpr double kArrowRoom = 14;

struct Route {
  std::vector<Point> points;  // From the source to the target. Empty for a box's edge to itself.
  double labelRoom = 0;       // The free width to the right of the first point.
};

struct Drawing {
  std::vector<Rect> boxes;
  std::vector<Route> routes;
  std::vector<int> rowOfBox;
  std::vector<double> rowTops;  // With one more entry, for the end of the last row.
  // A drawing is a stack of bands, two for each row. The first has the row's boxes with their
  // arrows and labels; in the second, edges move sideways. There is one more entry, for the end.
  std::vector<double> bandTops;
  Rect bounds;
};

inline int bandOfRow(int row) { return 2 * row; }

// Draws the boxes in rows, with edges running downwards, in nearly linear time:
//
// 1. layering.h puts each box in a row.
// 2. strands.h gives the long edges of each port one vertical lane, however many rows they pass.
// 3. ordering.h sorts boxes and lanes from left to right, for few crossings.
// 4. placement.h lines up the heaviest paths and packs the rest around them. If that comes out
//    wide, joints.h lets the lanes bend.
// 5. routing.h spaces the rows and draws the edges, which bend only in the gaps between rows.
Drawing layOut(const Diagram& diagram);

Rect boundsOf(const Route& route);

}  // namespace lowerdeck::drawing
