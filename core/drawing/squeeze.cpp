#include "core/drawing/squeeze.h"

namespace lowerdeck::drawing {

std::vector<BandUse> bandUsesOf(const History& history, const Drawing& drawing) {
  std::vector<BandUse> uses;
  uses.reserve(drawing.boxes.size() + drawing.routes.size());
  for (size_t box = 0; box < drawing.boxes.size(); ++box) {
    uses.push_back({bandOfRow(drawing.rowOfBox[box]), history.boxLives[box]});
  }
  for (size_t edge = 0; edge < drawing.routes.size(); ++edge) {
    const std::vector<Point>& points = drawing.routes[edge].points;
    for (size_t i = 1; i < points.size(); ++i) {
      if (points[i].x == points[i - 1].x) continue;
      const auto next =
          std::ranges::upper_bound(drawing.bandTops, (points[i].y + points[i - 1].y) / 2);
      uses.push_back(
          {static_cast<int>(next - drawing.bandTops.begin()) - 1, history.edgeLives[edge]});
    }
  }
  return uses;
}

Squeeze::Squeeze(const Drawing& drawing, const std::vector<bool>& open)
    : drawn_(drawing.bandTops), squeezed_(drawn_) {
  for (size_t band = 0; band < open.size(); ++band) {
    squeezed_[band + 1] = squeezed_[band] + (open[band] ? drawn_[band + 1] - drawn_[band] : 0);
  }
}

Squeeze Squeeze::towards(const Squeeze& other, double part) const {
  Squeeze between = *this;
  for (size_t i = 0; i < squeezed_.size(); ++i) {
    between.squeezed_[i] = squeezed_[i] * (1 - part) + other.squeezed_[i] * part;
  }
  return between;
}

Squeeze Squeeze::shiftedBy(double dy) const {
  Squeeze shifted = *this;
  for (double& y : shifted.squeezed_) y += dy;
  return shifted;
}

double Squeeze::seamAbove(double y) const {
  const auto next = std::ranges::upper_bound(squeezed_, y);
  return next == squeezed_.begin() || next == squeezed_.end() ? y : *std::prev(next);
}

double Squeeze::interpolate(const std::vector<double>& from, const std::vector<double>& to,
                            double y) {
  if (from.empty()) return y;
  const size_t next = std::ranges::upper_bound(from, y) - from.begin();
  if (next == 0) return to.front() + y - from.front();
  const double past = y - from[next - 1];
  if (next == from.size()) return to.back() + past;
  return to[next - 1] + past * (to[next] - to[next - 1]) / (from[next] - from[next - 1]);
}

}  // namespace lowerdeck::drawing
