#pragma once

#include "core/drawing/placement.h"

namespace lowerdeck::drawing {

// Gives the rows their heights and the edges their points. Below each row come a band for labels,
// in which all edges are vertical, and a band in which they move sideways. So an edge meets neither
// a box nor a label.
Drawing routeEdges(const Diagram& diagram, const Weave& weave, const Placement& placement);

// Adds a point, or moves the last one if it would lie on a vertical stretch.
void extendRoute(Route& route, Point point);

}  // namespace lowerdeck::drawing
