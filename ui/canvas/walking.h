#pragma once

#include <optional>

#include "ui/canvas/pane_content.h"

namespace lowerdeck {

enum class Direction { Up, Down, Left, Right };

// Where an arrow key leads from the selected node: up or down an edge, or along the row. With
// nothing selected it leads to the node nearest to `middle`.
std::optional<NodeId> walk(const PaneContent& content, Direction direction, QPointF middle);

}  // namespace lowerdeck
