#include "core/drawing/squeeze.h"

#include <cmath>

namespace lowerdeck::drawing {

Squeeze::Squeeze(const Drawing& drawing, const std::vector<bool>& shown) {
  std::vector<bool> occupied(drawing.rowTops.size());
  occupied.back() = true;
  for (size_t box = 0; box < shown.size(); ++box) {
    if (shown[box]) occupied[drawing.rowOfBox[box]] = true;
  }
  size_t firstEmpty = 0;
  double saved = 0;
  for (size_t row = 0; row < occupied.size(); ++row) {
    if (!occupied[row]) continue;
    const double top = drawing.rowTops[firstEmpty];
    const double bottom = drawing.rowTops[row] - kArrowRoom;
    firstEmpty = row + 1;
    if (bottom - top <= kLongestHole) continue;
    drawn_.insert(drawn_.end(), {top, bottom});
    squeezed_.insert(squeezed_.end(), {top - saved, top - saved + kLongestHole});
    saved += bottom - top - kLongestHole;
  }
}

double Squeeze::interpolate(const std::vector<double>& from, const std::vector<double>& to,
                            double y) {
  const size_t next = std::ranges::upper_bound(from, y) - from.begin();
  if (next == 0) return y;
  const double past = y - from[next - 1];
  if (next % 2 == 0) return to[next - 1] + past;
  return std::lerp(to[next - 1], to[next], past / (from[next] - from[next - 1]));
}

}  // namespace lowerdeck::drawing
