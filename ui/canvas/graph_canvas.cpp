#include "ui/canvas/graph_canvas.h"

#include <QApplication>
#include <QMouseEvent>
#include <QPainter>
#include <QToolTip>
#include <cmath>
#include <map>

#include "ui/canvas/camera.h"
#include "ui/canvas/edge_painter.h"
#include "ui/canvas/item_painter.h"
#include "ui/canvas/walking.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"

namespace lowerdeck {

GraphCanvas::GraphCanvas(Camera& camera, QWidget* parent) : QWidget(parent), camera_(camera) {
  setFocusPolicy(Qt::StrongFocus);
  setAttribute(Qt::WA_OpaquePaintEvent);
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
  setMinimumSize(120, 160);
  connect(&camera, &Camera::moved, this, qOverload<>(&QWidget::update));
}

void GraphCanvas::setContent(PaneContent content) {
  content_ = std::move(content);
  update();
}

void GraphCanvas::setPlaceholder(const QString& text) {
  placeholder_ = text;
  update();
}

QRectF GraphCanvas::rectOf(NodeId node) const {
  const std::optional<int> item = content_.frame ? content_.frame->itemOf(node) : std::nullopt;
  if (!item || !content_.frame->scene().items[*item].life.contains(content_.state)) return {};
  return camera_.transform().mapRect(content_.frame->rectOf(*item, content_.state));
}

std::optional<int> GraphCanvas::itemAt(QPointF pixel) const {
  if (!content_.frame) return std::nullopt;
  return content_.frame->itemAt(camera_.transform().inverted().map(pixel), content_.state);
}

QString GraphCanvas::toolTipAt(QPointF pixel) const {
  const std::optional<int> item = itemAt(pixel);
  if (!item) return {};
  const Card& card = content_.cardOf(*item);
  QStringList lines = QStringList{card.name, card.title, card.summary} + card.constants;
  lines.removeAll(QString());
  return plainToolTip(lines.join('\n'));
}

bool GraphCanvas::event(QEvent* event) {
  if (event->type() != QEvent::ToolTip) return QWidget::event(event);
  const auto* help = static_cast<QHelpEvent*>(event);
  QToolTip::showText(help->globalPos(), toolTipAt(help->pos()), this);
  return true;
}

void GraphCanvas::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.fillRect(rect(), theme::kCanvas);
  if (!content_.frame) {
    painter.setPen(theme::kMuted);
    painter.drawText(rect(), Qt::AlignCenter | Qt::TextWordWrap, placeholder_);
    return;
  }
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setTransform(camera_.transform());
  const QRectF area = camera_.transform().inverted().mapRect(QRectF(rect()));
  paintEdges(painter, content_, area, camera_.zoom());
  paintItems(painter, content_, area, camera_.zoom());
}

void GraphCanvas::resizeEvent(QResizeEvent* /*event*/) { emit resized(); }

void GraphCanvas::mousePressEvent(QMouseEvent* event) { grabbedAt_ = event->position(); }

void GraphCanvas::mouseMoveEvent(QMouseEvent* event) {
  const QPointF moved = event->position() - grabbedAt_;
  if (!dragging_ && moved.manhattanLength() < QApplication::startDragDistance()) return;
  dragging_ = true;
  grabbedAt_ = event->position();
  setCursor(Qt::ClosedHandCursor);
  camera_.panBy(moved);
}

void GraphCanvas::mouseReleaseEvent(QMouseEvent* event) {
  unsetCursor();
  if (std::exchange(dragging_, false) || event->button() != Qt::LeftButton) return;
  const std::optional<int> item = itemAt(event->position());
  emit picked(item ? content_.frame->scene().items[*item].node : NodeId::None);
}

void GraphCanvas::wheelEvent(QWheelEvent* event) {
  // One notch of a wheel is 120.
  const QPointF turn = event->angleDelta();
  if (event->modifiers() & Qt::ControlModifier) {
    camera_.zoomBy(std::pow(1.2, turn.y() / 120), event->position());
  } else {
    camera_.panBy(event->modifiers() & Qt::ShiftModifier ? turn.transposed() : turn);
  }
}

void GraphCanvas::keyPressEvent(QKeyEvent* event) {
  static const std::map<int, Direction> kArrows{{Qt::Key_Up, Direction::Up},
                                                {Qt::Key_Down, Direction::Down},
                                                {Qt::Key_Left, Direction::Left},
                                                {Qt::Key_Right, Direction::Right}};
  const auto arrow = kArrows.find(event->key());
  if (arrow == kArrows.end() || !content_.frame) return QWidget::keyPressEvent(event);
  // On their own, Left and Right step through the timeline.
  const bool sideways = arrow->second == Direction::Left || arrow->second == Direction::Right;
  if (sideways && !(event->modifiers() & Qt::ShiftModifier)) return;
  if (const auto node = walk(content_, arrow->second, camera_.centre())) emit picked(*node);
}

}  // namespace lowerdeck
