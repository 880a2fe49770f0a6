#pragma once

#include <QPolygonF>
#include <QRectF>
#include <memory>
#include <optional>
#include <vector>

#include "core/drawing/squeeze.h"
#include "ui/canvas/scene.h"

namespace lowerdeck {

enum class Mark { Unchanged, Removed, Added, Changed };

// Two states of a scene, as a pair of panes shows them. Its coordinates are the drawing's, with the
// long stretches that are empty in both states shortened.
class Frame {
 public:
  Frame(std::shared_ptr<const Scene> scene, int64_t before, int64_t after);

  const Scene& scene() const { return *scene_; }
  int64_t before() const { return before_; }
  int64_t after() const { return after_; }

  Mark markOf(int item) const { return marks_[item]; }
  // The items that are not unchanged.
  const std::vector<int>& marked() const { return marked_; }
  bool differs(const SceneEdge& edge) const;

  // Of the items that either state has.
  QRectF bounds() const { return bounds_; }
  // The room that an item has in any state.
  QRectF placeOf(int item) const;
  // These two need a state that has the item or edge.
  QRectF rectOf(int item, int64_t state) const;
  QPolygonF routeOf(int edge, int64_t state) const;

  std::vector<int> itemsIn(const QRectF& area, int64_t state) const;
  std::vector<int> edgesIn(const QRectF& area, int64_t state) const;
  std::optional<int> itemAt(QPointF point, int64_t state) const;
  // The ends of the edges that lead to or from an item.
  std::vector<drawing::Edge> edgesAt(int item, int64_t state) const;
  // Null unless either state has the node.
  std::optional<int> itemOf(NodeId node) const;

  // Where a y of another frame of the same scene lies in this one.
  double carryOver(double y, const Frame& from) const;

 private:
  drawing::Rect drawnArea(const QRectF& area) const;

  std::shared_ptr<const Scene> scene_;
  int64_t before_;
  int64_t after_;
  std::vector<bool> shown_;
  std::vector<Mark> marks_;
  std::vector<int> marked_;
  drawing::Squeeze squeeze_;
  QRectF bounds_;
};

}  // namespace lowerdeck
