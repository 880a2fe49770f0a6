#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "ui/plots/plot.h"

namespace lowerdeck {

enum class ValueAxis {
  Linear,
  Log,
  Decibels,  // Upside down, so that a taller bar is a larger error.
};

struct Interval {
  double low = 0;
  double high = 0;
};

// Each series has one value for each index, or none.
struct BarData {
  std::vector<double> bars;
  std::vector<double> dots;
  std::vector<double> line;
  ValueAxis axis = ValueAxis::Linear;
  QString caption;  // Under the plot: "output channel"
  // The tooltip of an index, as plain text. Lines after the first are dimmer.
  std::function<QString(int)> hoverText;

  // For a histogram: the values that the bars span, and the limits outside which it is shaded.
  std::optional<Interval> span;
  std::optional<Interval> limits;
};

// One bar for each channel, layer or bin. The wheel zooms along the bars and a drag pans.
class BarPlot : public Plot {
  Q_OBJECT

 public:
  explicit BarPlot(QWidget* parent = nullptr);

  void setData(BarData data);
  const BarData& barData() const { return data_; }

  // -1 is none.
  void setHighlighted(int index);
  int highlighted() const { return highlighted_; }

  // A point of this widget in the column of an index.
  QPoint positionOf(int index) const;

 signals:
  void clicked(int index);

 private:
  QString hoverTextAt(QPoint position) const override;
  void clickAt(QPoint position) override;

  int count() const;
  double keyOf(int index) const;
  double barWidth() const;
  int indexAt(QPoint position) const;
  void draw();
  void drawBars(double base);
  void drawCurves();
  void drawLimits();

  BarData data_;
  int highlighted_ = -1;
};

}  // namespace lowerdeck
