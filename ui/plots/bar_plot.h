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

  bool operator==(const Interval&) const = default;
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

  std::vector<double> lows;  // Where the bars start, if not at the axis.
  // For a CSV file: the name of each index, if it has one, and a heading for each series that has
  // values, in the order lows, bars, dots, line.
  QStringList names;
  QStringList headings;
};

// One bar for each channel, layer or bin. The wheel zooms along the bars, a drag pans, and a
// double click shows all again.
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
  // A point at a value of the horizontal axis.
  QPoint positionOfKey(double key) const;

  // The part of the horizontal axis that is on show.
  Interval zoom() const;
  void setZoom(Interval keys);

  void setLimitsMovable(bool movable) { limitsMovable_ = movable; }

 signals:
  void clicked(int index);
  void zoomed(lowerdeck::Interval keys);
  // The user let go of one. They always hold 0 between them, as a quantized range does.
  void limitsDragged(lowerdeck::Interval limits, bool upper);

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  QString hoverTextAt(QPoint position) const override;
  void clickAt(QPoint position) override;
  void moveBy(QPoint step, Qt::KeyboardModifiers modifiers) override;
  QString csv() const override;

  Interval allKeys() const;
  void keepZoomInside();
  double* limitAt(QPoint position);
  bool dragLimit(const QMouseEvent& event);
  void placeLimit(bool upper, double key);
  int count() const;
  double keyOf(int index) const;
  double barWidth() const;
  int indexAt(QPoint position) const;
  void draw();
  void drawBars(double base);
  void drawRanges();
  void drawCurves();
  void drawLimits();

  BarData data_;
  int highlighted_ = -1;
  int reached_ = -1;  // By the keys.
  bool limitsMovable_ = false;
  double* draggedLimit_ = nullptr;  // In data_.limits.
  Interval limitsBeforeDrag_;
};

}  // namespace lowerdeck
