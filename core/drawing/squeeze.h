#pragma once

#include <vector>

#include "core/drawing/layout.h"

namespace lowerdeck::drawing {

// Shortens the long stretches of a drawing in which no box is shown. Short ones stay as they are,
// so that removing a box or two moves nothing.
class Squeeze {
 public:
  static constexpr double kLongestHole = 240;

  Squeeze() = default;
  // `shown` has an entry for each box.
  Squeeze(const Drawing& drawing, const std::vector<bool>& shown);

  double apply(double y) const { return interpolate(drawn_, squeezed_, y); }
  Point apply(Point point) const { return {point.x, apply(point.y)}; }
  Rect apply(const Rect& rect) const {
    return {rect.left, apply(rect.top), rect.right, apply(rect.bottom)};
  }
  double undo(double y) const { return interpolate(squeezed_, drawn_, y); }
  Rect undo(const Rect& rect) const {
    return {rect.left, undo(rect.top), rect.right, undo(rect.bottom)};
  }

 private:
  static double interpolate(const std::vector<double>& from, const std::vector<double>& to,
                            double y);

  // The top and bottom of each shortened stretch.
  std::vector<double> drawn_;
  std::vector<double> squeezed_;
};

}  // namespace lowerdeck::drawing
