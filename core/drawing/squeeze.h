#pragma once

#include <vector>

#include "core/drawing/history_layout.h"

namespace lowerdeck::drawing {

// A box, or a sideways move of an edge, needs its band open for as long as it exists.
struct BandUse {
  int band = 0;
  Lifetime life;
};

std::vector<BandUse> bandUsesOf(const History& history, const Drawing& drawing);

// Closes bands of a drawing, so that a state shows no room for what other states have. Only
// vertical edges cross a band that nothing uses, so closing it changes no crossing.
class Squeeze {
 public:
  Squeeze() = default;
  // `open` has an entry for each band.
  Squeeze(const Drawing& drawing, const std::vector<bool>& open);

  // Part of the way, from 0 to 1, to another squeeze of the same drawing.
  Squeeze towards(const Squeeze& other, double part) const;
  Squeeze shiftedBy(double dy) const;

  bool isOpen(int band) const { return squeezed_[band + 1] > squeezed_[band]; }
  // Of the boxes of a row, in constant time.
  double topOfRow(int row) const { return squeezed_[bandOfRow(row)] + kArrowRoom; }
  // The last y up to this one at which the picture can be cut without cutting a box or a bend.
  double seamAbove(double y) const;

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

  // The top of each band, and the bottom of the last.
  std::vector<double> drawn_;
  std::vector<double> squeezed_;
};

}  // namespace lowerdeck::drawing
