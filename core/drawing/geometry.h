#pragma once

#include <algorithm>

namespace lowerdeck::drawing {

// x grows to the right and y downwards.
struct Point {
  double x = 0;
  double y = 0;

  bool operator==(const Point&) const = default;
};

struct Rect {
  double left = 0;
  double top = 0;
  double right = 0;
  double bottom = 0;

  static Rect at(Point point) { return {point.x, point.y, point.x, point.y}; }

  double width() const { return right - left; }
  double height() const { return bottom - top; }
  Point centre() const { return {(left + right) / 2, (top + bottom) / 2}; }
  // Sharing an edge counts, so that a vertical line can touch something.
  bool touches(const Rect& other) const {
    return left <= other.right && other.left <= right && top <= other.bottom && other.top <= bottom;
  }
  Rect united(const Rect& other) const {
    return {std::min(left, other.left), std::min(top, other.top), std::max(right, other.right),
            std::max(bottom, other.bottom)};
  }
  bool operator==(const Rect&) const = default;
};

}  // namespace lowerdeck::drawing
