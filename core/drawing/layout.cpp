#include "core/drawing/layout.h"

#include "core/drawing/ordering.h"
#include "core/drawing/placement.h"
#include "core/drawing/routing.h"
#include "core/drawing/strands.h"

namespace lowerdeck::drawing {

Drawing layOut(const Diagram& diagram) {
  if (diagram.boxes.empty()) return {.rowTops = {0}, .bandTops = {0}};
  const Weave weave = weaveStrands(diagram);
  return routeEdges(diagram, weave, placeStrands(weave, orderStrands(weave)));
}

Rect boundsOf(const Route& route) {
  if (route.points.empty()) return {};
  const Point start = route.points.front();
  Rect bounds{start.x, start.y, start.x + route.labelRoom, start.y};
  for (const Point point : route.points) bounds = bounds.united(Rect::at(point));
  return bounds;
}

}  // namespace lowerdeck::drawing
