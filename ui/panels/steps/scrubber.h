#pragma once

#include <QAbstractSlider>
#include <optional>
#include <vector>

#include "ui/state/cursor.h"

namespace lowerdeck {

class Document;

// A slider over the timeline, with a segment for each pass that has steps. Its value counts the
// steps applied. A click on a pass's name shows the whole pass. With Shift, a click, a drag or an
// arrow key spans two points, whose handles can then be dragged.
class Scrubber : public QAbstractSlider {
  Q_OBJECT

 public:
  explicit Scrubber(Document& document, QWidget* parent = nullptr);

  QSize sizeHint() const override { return {200, 40}; }
  // The point on the track for a value.
  QPointF positionOf(int64_t state) const;
  // Flags a state other than the source.
  void setMark(int64_t state);

 protected:
  bool event(QEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;

 private:
  struct Segment {
    int64_t pass = 0;
    int64_t begin = 0;
    int64_t end = 0;
    QString title;
    QRectF track;
  };

  std::vector<Segment> segments() const;
  Segment segmentAt(double x) const;
  Cursor cursorAt(double x) const;
  // Where a state lies: between the step that leads to it and the next.
  double edgeOf(int64_t state) const;
  void paintTrack(QPainter& painter) const;
  void paintHandles(QPainter& painter) const;
  void followCursor();

  Document& document_;
  int64_t mark_ = 0;
  std::optional<Cursor> anchor_;  // The end of a range that stays while the other moves.
};

}  // namespace lowerdeck
