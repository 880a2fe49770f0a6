#include "core/drawing/spatial_index.h"

#include <cmath>
#include <tuple>
#include <utility>

namespace lowerdeck::drawing {
namespace {

constexpr size_t kFanOut = 16;

std::vector<Rect> boundsOfRuns(const std::vector<Rect>& rects) {
  std::vector<Rect> bounds;
  for (size_t i = 0; i < rects.size(); ++i) {
    if (i % kFanOut == 0) bounds.push_back(rects[i]);
    bounds.back() = bounds.back().united(rects[i]);
  }
  return bounds;
}

}  // namespace

SpatialIndex::SpatialIndex(const std::vector<Rect>& rects) : indices_(rects.size()), levels_(1) {
  if (rects.empty()) return;
  // Tall rectangles are kept apart, or each would stretch the bounds of a run of short ones.
  std::vector<std::tuple<int, double, double, int>> keys;
  keys.reserve(rects.size());
  for (int i = 0; i < std::ssize(rects); ++i) {
    keys.emplace_back(std::ilogb(rects[i].height() + 1) / 4, rects[i].top, rects[i].left, i);
  }
  std::ranges::sort(keys);
  for (size_t i = 0; i < keys.size(); ++i) {
    indices_[i] = std::get<3>(keys[i]);
    levels_[0].push_back(rects[indices_[i]]);
  }
  while (levels_.back().size() > 1) levels_.push_back(boundsOfRuns(levels_.back()));
}

std::vector<int> SpatialIndex::find(const Rect& area) const {
  if (indices_.empty()) return {};
  std::vector<int> found;
  std::vector<std::pair<size_t, size_t>> pending{{levels_.size() - 1, 0}};
  while (!pending.empty()) {
    const auto [level, entry] = pending.back();
    pending.pop_back();
    if (!levels_[level][entry].touches(area)) continue;
    if (level == 0) {
      found.push_back(indices_[entry]);
      continue;
    }
    const size_t end = std::min((entry + 1) * kFanOut, levels_[level - 1].size());
    for (size_t child = entry * kFanOut; child < end; ++child)
      pending.emplace_back(level - 1, child);
  }
  return found;
}

}  // namespace lowerdeck::drawing
