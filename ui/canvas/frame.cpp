#include "ui/canvas/frame.h"

namespace lowerdeck {
namespace {

QRectF toQt(const drawing::Rect& rect) {
  return {rect.left, rect.top, rect.width(), rect.height()};
}

Mark markBetween(const Card* before, const Card* after) {
  if (before == after) return Mark::Unchanged;
  if (!before) return Mark::Added;
  return after ? Mark::Changed : Mark::Removed;
}

}  // namespace

Frame::Frame(std::shared_ptr<const Scene> scene, int64_t before, int64_t after)
    : scene_(std::move(scene)), before_(before), after_(after) {
  std::optional<drawing::Rect> bounds;
  const auto include = [&](const drawing::Rect& rect) {
    bounds = bounds.value_or(rect).united(rect);
  };
  for (int i = 0; i < std::ssize(scene_->items); ++i) {
    const Card* old = scene_->items[i].cardAt(before);
    const Card* fresh = scene_->items[i].cardAt(after);
    shown_.push_back(old || fresh);
    marks_.push_back(markBetween(old, fresh));
    if (old != fresh) marked_.push_back(i);
    if (old || fresh) include(scene_->drawing.boxes[i]);
  }
  for (size_t i = 0; i < scene_->edges.size(); ++i) {
    const drawing::Lifetime& life = scene_->edges[i].life;
    if (life.contains(before) || life.contains(after)) include(boundsOf(scene_->drawing.routes[i]));
  }
  squeeze_ = drawing::Squeeze(scene_->drawing, shown_);
  if (bounds) bounds_ = toQt(squeeze_.apply(*bounds));
}

bool Frame::differs(const SceneEdge& edge) const {
  return edge.life.contains(before_) != edge.life.contains(after_);
}

QRectF Frame::placeOf(int item) const { return toQt(squeeze_.apply(scene_->drawing.boxes[item])); }

QRectF Frame::rectOf(int item, int64_t state) const {
  QRectF rect = placeOf(item);
  rect.setHeight(scene_->items[item].cardAt(state)->height());
  return rect;
}

QPolygonF Frame::routeOf(int edge, int64_t state) const {
  QPolygonF points;
  for (const drawing::Point point : scene_->drawing.routes[edge].points) {
    points << QPointF(point.x, squeeze_.apply(point.y));
  }
  if (points.empty()) return points;
  // A card may be lower than its place.
  const drawing::Edge& ends = scene_->edges[edge].ends;
  const bool downwards = points.front().y() < points.back().y();
  QPointF& upperEnd = downwards ? points.front() : points.back();
  upperEnd.setY(rectOf(downwards ? ends.from : ends.to, state).bottom());
  return points;
}

drawing::Rect Frame::drawnArea(const QRectF& area) const {
  return squeeze_.undo({area.left(), area.top(), area.right(), area.bottom()});
}

std::vector<int> Frame::itemsIn(const QRectF& area, int64_t state) const {
  std::vector<int> items = scene_->itemIndex.find(drawnArea(area));
  std::erase_if(items, [&](int item) { return !scene_->items[item].life.contains(state); });
  return items;
}

std::vector<int> Frame::edgesIn(const QRectF& area, int64_t state) const {
  std::vector<int> edges = scene_->edgeIndex.find(drawnArea(area));
  std::erase_if(edges, [&](int edge) {
    return !scene_->edges[edge].life.contains(state) || scene_->drawing.routes[edge].points.empty();
  });
  return edges;
}

std::optional<int> Frame::itemAt(QPointF point, int64_t state) const {
  for (const int item : itemsIn({point, point}, state)) {
    if (rectOf(item, state).contains(point)) return item;
  }
  return std::nullopt;
}

std::vector<drawing::Edge> Frame::edgesAt(int item, int64_t state) const {
  std::vector<drawing::Edge> edges;
  for (const int edge : edgesIn(placeOf(item).adjusted(-1, -1, 1, 1), state)) {
    const drawing::Edge& ends = scene_->edges[edge].ends;
    if (ends.from == item || ends.to == item) edges.push_back(ends);
  }
  return edges;
}

std::optional<int> Frame::itemOf(NodeId node) const {
  const auto found = scene_->itemOfNode.find(node);
  if (found == scene_->itemOfNode.end() || !shown_[found->second]) return std::nullopt;
  return found->second;
}

double Frame::carryOver(double y, const Frame& from) const {
  return squeeze_.apply(from.squeeze_.undo(y));
}

}  // namespace lowerdeck
