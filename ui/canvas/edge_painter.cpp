#include "ui/canvas/edge_painter.h"

#include <QPainter>
#include <QPainterPath>
#include <map>

#include "ui/canvas/item_painter.h"
#include "ui/theme/theme.h"

namespace lowerdeck {
namespace {

constexpr double kEdgeZoom = 0.005;  // Below it, thousands of edges share a few pixels.
constexpr double kCornerRadius = 18;
constexpr double kArrowLength = 7;
constexpr double kLabelIndent = 8;

// The point that far from `from` on the way to `to`, but at most halfway.
QPointF towards(QPointF from, QPointF to, double distance) {
  const double length = QLineF(from, to).length();
  return length == 0 ? from : from + (to - from) * std::min(distance / length, 0.5);
}

void addRounded(QPainterPath& path, const QPolygonF& points) {
  path.moveTo(points.front());
  for (qsizetype i = 1; i + 1 < points.size(); ++i) {
    // The first corner keeps clear of the label.
    path.lineTo(towards(points[i], points[i - 1], i == 1 && points.size() > 3 ? 6 : kCornerRadius));
    path.quadTo(points[i], towards(points[i], points[i + 1], kCornerRadius));
  }
  path.lineTo(towards(points.back(), points[points.size() - 2], kArrowLength / 2));
}

QPolygonF arrowheadOf(const QPolygonF& points) {
  const QLineF back = QLineF(points.back(), points[points.size() - 2]).unitVector();
  const QPointF along = QPointF(back.dx(), back.dy()) * kArrowLength;
  const QPointF across = QPointF(along.y(), -along.x()) * 0.55;
  return QList{points.back(), points.back() + along + across, points.back() + along - across};
}

// The edges that leave one port. They are one path, so that their trunk is painted once.
struct Bundle {
  QPainterPath lines;
  std::vector<QPolygonF> arrowheads;
  int edge = 0;
  QPointF start;
  bool passes = false;  // One of its edges already runs out through the bottom of the area.
  bool emphasized = false;
};

QPen penFor(const SceneEdge& edge, bool emphasized, double zoom) {
  const QColor color = edge.quantized ? theme::colorOf(OpCategory::Conversion)
                       : emphasized   ? theme::kText()
                                      : theme::kEdge();
  const double width = edge.quantized ? 2.4 : 1.3;
  return {color, std::max(width, 0.5 * width / zoom), Qt::SolidLine, Qt::FlatCap};
}

void drawLabel(QPainter& painter, const Frame& frame, const Bundle& bundle) {
  const QString& label = frame.scene().edges[bundle.edge].label;
  const double room = frame.scene().drawing.routes[bundle.edge].labelRoom - kLabelIndent;
  if (QFontMetricsF(painter.font()).horizontalAdvance(label) > room) return;
  painter.setPen(bundle.emphasized ? theme::kText : theme::kMuted);
  painter.drawText(bundle.start + QPointF(kLabelIndent, drawing::kLabelBand - 6), label);
}

}  // namespace

void paintEdges(QPainter& painter, const PaneContent& content, const QRectF& area, double zoom) {
  if (zoom < kEdgeZoom) return;
  const Frame& frame = *content.frame;
  const std::vector<SceneEdge>& edges = frame.scene().edges;
  // An edge may start above its route, at the bottom of a low card.
  const QRectF reach =
      area.adjusted(-kArrowLength, -kArrowLength, kArrowLength, 4 * Card::kLineHeight);
  std::map<std::pair<int, int>, Bundle> bundles;
  for (const int index : frame.edgesIn(reach, content.state)) {
    const SceneEdge& edge = edges[index];
    const QPolygonF points = frame.routeOf(index, content.state);
    Bundle& bundle = bundles[{edge.ends.from, edge.ends.port}];
    const bool passes = points.size() > 4 && points[3].y() > reach.bottom();
    if (passes && std::exchange(bundle.passes, true)) continue;
    addRounded(bundle.lines, points);
    bundle.arrowheads.push_back(arrowheadOf(points));
    bundle.edge = index;
    bundle.start = points.front();
    bundle.emphasized |= frame.differs(edge) || content.isSelected(edge.ends.from);
  }

  painter.setFont(theme::smallFont());
  for (const auto& [port, bundle] : bundles) {
    const QPen pen = penFor(edges[bundle.edge], bundle.emphasized, zoom);
    painter.strokePath(bundle.lines, pen);
    if (zoom < kDetailZoom) continue;
    painter.setPen(Qt::NoPen);
    painter.setBrush(pen.color());
    for (const QPolygonF& arrowhead : bundle.arrowheads) painter.drawPolygon(arrowhead);
    drawLabel(painter, frame, bundle);
  }
}

}  // namespace lowerdeck
