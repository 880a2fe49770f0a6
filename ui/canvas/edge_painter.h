#pragma once

#include "ui/canvas/pane_content.h"

class QPainter;

namespace lowerdeck {

// Paints the edges in an area of the frame, whose coordinates the painter must have.
void paintEdges(QPainter& painter, const PaneContent& content, const QRectF& area, double zoom);

}  // namespace lowerdeck
