#pragma once

#include <vector>

#include "core/drawing/geometry.h"

namespace lowerdeck::drawing {

// Finds the rectangles in an area without looking at the others. It is a packed R-tree.
class SpatialIndex {
 public:
  SpatialIndex() = default;
  explicit SpatialIndex(const std::vector<Rect>& rects);

  // The indices of the rectangles that touch the area, in no particular order.
  std::vector<int> find(const Rect& area) const;

 private:
  std::vector<int> indices_;  // Of the rectangles in levels_[0].
  // Each rectangle of a level bounds a run of those in the level before.
  std::vector<std::vector<Rect>> levels_;
};

}  // namespace lowerdeck::drawing
