#pragma once

#include <memory>
#include <vector>

#include "ui/canvas/frame.h"

namespace lowerdeck {

// What one pane draws: one of a frame's two states.
struct PaneContent {
  std::shared_ptr<const Frame> frame;  // Null while there is nothing to draw.
  int64_t state = 0;
  std::vector<int> selected;  // Items that the state has.

  bool isSelected(int item) const { return std::ranges::count(selected, item) > 0; }
  const Card& cardOf(int item) const { return *frame->scene().items[item].cardAt(state); }
};

}  // namespace lowerdeck
