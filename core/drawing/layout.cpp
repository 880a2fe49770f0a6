#include "core/drawing/layout.h"

#include "core/drawing/joints.h"
#include "core/drawing/ordering.h"
#include "core/drawing/placement.h"
#include "core/drawing/routing.h"
#include "core/drawing/strands.h"

namespace lowerdeck::drawing {
namespace {

constexpr double kComfortableWidth = 1200;
constexpr double kWorthBending = 0.85;  // Of the width.

double spreadOf(const Placement& placement) {
  const auto [left, right] = std::ranges::minmax(placement.x);
  return right - left;
}

}  // namespace

Drawing layOut(const Diagram& diagram) {
  if (diagram.boxes.empty()) return {.rowTops = {0}, .bandTops = {0}};
  const Weave weave = weaveStrands(diagram);
  const Order order = orderStrands(weave);
  const Placement placement = placeStrands(weave, order);
  if (spreadOf(placement) > kComfortableWidth) {
    const auto [jointed, jointedOrder] = withJoints(weave, order);
    const Placement narrow = placeStrands(jointed, jointedOrder);
    if (spreadOf(narrow) < kWorthBending * spreadOf(placement)) {
      return routeEdges(diagram, jointed, narrow);
    }
  }
  return routeEdges(diagram, weave, placement);
}

Rect boundsOf(const Route& route) {
  if (route.points.empty()) return {};
  const Point start = route.points.front();
  Rect bounds{start.x, start.y, start.x + route.labelRoom, start.y};
  for (const Point point : route.points) bounds = bounds.united(Rect::at(point));
  return bounds;
}

}  // namespace lowerdeck::drawing
