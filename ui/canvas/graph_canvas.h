#pragma once

#include <QWidget>
#include <optional>

#include "ui/canvas/pane_content.h"

namespace lowerdeck {

class Camera;

// One pane. It paints only what the camera sees, and turns the pointer and keys into camera moves
// and selections.
class GraphCanvas : public QWidget {
  Q_OBJECT

 public:
  explicit GraphCanvas(Camera& camera, QWidget* parent = nullptr);

  void setContent(PaneContent content);
  const PaneContent& content() const { return content_; }
  // Shown while there is no content.
  void setPlaceholder(const QString& text);

  // Where a node is in this widget; empty if the pane's state does not have it.
  QRectF rectOf(NodeId node) const;

 signals:
  // None for a click on the background.
  void picked(lowerdeck::NodeId node);
  void resized();

 protected:
  bool event(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  std::optional<int> itemAt(QPointF pixel) const;
  QString toolTipAt(QPointF pixel) const;

  Camera& camera_;
  PaneContent content_;
  QString placeholder_;
  QPointF grabbedAt_;
  bool dragging_ = false;
};

}  // namespace lowerdeck
