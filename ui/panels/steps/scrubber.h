#pragma once

#include <QAbstractSlider>
#include <vector>

namespace lowerdeck {

class Document;

// A slider over the timeline, with a segment for each pass that has steps. Its value counts the
// steps applied. A click on a pass's name shows the whole pass.
class Scrubber : public QAbstractSlider {
  Q_OBJECT

 public:
  explicit Scrubber(Document& document, QWidget* parent = nullptr);

  QSize sizeHint() const override { return {200, 40}; }
  // The point on the track for a value.
  QPointF positionOf(int64_t state) const;

 protected:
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
  void followCursor();

  Document& document_;
};

}  // namespace lowerdeck
