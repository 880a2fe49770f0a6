#pragma once

#include <vector>

#include <optional>
#include "ui/plots/plot.h"

namespace lowerdeck {

struct PlotPoint {
  QString name;
  double kilobytes = 0;
  double value = 0;
  QString valueText;
};

// Size against accuracy, for a choice among models. As in the other plots, higher is a larger
// error.
class PointPlot : public Plot {
  Q_OBJECT

 public:
  explicit PointPlot(QWidget* parent = nullptr);

  // `reference` is drawn hollow, and cannot be picked. `picked` is an index into the points, or -1.
  void setData(const QString& valueName, std::vector<PlotPoint> points,
               const std::optional<PlotPoint>& reference, int picked);
  int picked() const { return picked_; }
  QPoint positionOf(int index) const;

 signals:
  void clicked(int index);

 private:
  QString hoverTextAt(QPoint position) const override;
  void clickAt(QPoint position) override;
  QString csv() const override;

  QPoint pixelOf(const PlotPoint& point) const;
  int indexAt(QPoint position) const;
  void draw();

  std::vector<PlotPoint> points_;
  std::optional<PlotPoint> reference_;
  int picked_ = -1;
};

}  // namespace lowerdeck
