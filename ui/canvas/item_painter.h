#pragma once

#include <QColor>

#include "ui/canvas/pane_content.h"

class QPainter;

namespace lowerdeck {

// Text is too small to read below this zoom.
inline constexpr double kDetailZoom = 0.45;

// Paints the nodes and ports in an area of the frame, whose coordinates the painter must have.
void paintItems(QPainter& painter, const PaneContent& content, const QRectF& area, double zoom);

QColor colorOf(Mark mark);

}  // namespace lowerdeck
