#include "ui/plots/bar_plot.h"

#include <qcustomplot.h>

#include <algorithm>
#include <cmath>

#include "ui/plots/axis_style.h"

namespace lowerdeck {
namespace {

constexpr int kAxisWidth = 50;  // The same for all, so that plots above each other line up.
constexpr double kWidestSpanDb = 45;
constexpr int kMostBarsWithGaps = 160;

// The extremes of all that can be drawn on the axis.
Interval extentOf(const BarData& data) {
  std::optional<Interval> extent;
  for (const auto* series : {&data.bars, &data.dots, &data.line}) {
    for (const double value : *series) {
      if (!std::isfinite(value) || (data.axis == ValueAxis::Log && value <= 0)) continue;
      extent = extent ? Interval{std::min(extent->low, value), std::max(extent->high, value)}
                      : Interval{value, value};
    }
  }
  return extent.value_or(Interval{1, 1});
}

// Each of these sets an axis up and returns the value that bars grow from.

double useLinearAxis(QCPAxis& axis, Interval extent, double headroom) {
  const QCPRange range(std::min(extent.low, 0.0), std::max(extent.high, 0.0));
  const double room = range.size() > 0 ? range.size() * headroom : 1;
  axis.setRange(range.lower < 0 || range.size() == 0 ? range.lower - room : 0, range.upper + room);
  if (range.size() > 0) {
    axis.setTicker(QSharedPointer<RoundTicker>::create(2, 0));
  } else {
    axis.setTicker(QSharedPointer<RoundTicker>::create(1, 10));
  }
  return 0;
}

double useLogAxis(QCPAxis& axis, Interval extent) {
  const int low = static_cast<int>(std::floor(std::log10(extent.low) - 0.1));
  const int high = static_cast<int>(std::ceil(std::log10(extent.high)));
  const int stride = (high - low + 3) / 4;
  auto ticker = QSharedPointer<QCPAxisTickerText>::create();
  for (int power = high; power >= low; power -= stride) {
    const double tick = std::pow(10.0, power);
    ticker->addTick(tick, power == 0 ? "1" : QString("1e%1").arg(power));
  }
  axis.setTicker(ticker);
  axis.setRange(std::pow(10.0, low), std::pow(10.0, high));
  axis.setScaleType(QCPAxis::stLogarithmic);
  return axis.range().lower;
}

double useDecibelAxis(QCPAxis& axis, Interval extent) {
  // An exact layer should not flatten the others.
  const double shown = std::min(extent.high, extent.low + kWidestSpanDb);
  const double quietest = 10 * std::ceil((shown + 2) / 10);
  axis.setRange(std::min(10 * std::floor((extent.low - 1) / 10), quietest - 10), quietest);
  axis.setTicker(QSharedPointer<RoundTicker>::create(4, 10, " dB"));
  return quietest;
}

double useValueAxis(QCPAxis& axis, const BarData& data) {
  axis.setScaleType(QCPAxis::stLinear);
  axis.setRangeReversed(data.axis == ValueAxis::Decibels);
  if (data.axis == ValueAxis::Log) return useLogAxis(axis, extentOf(data));
  if (data.axis == ValueAxis::Decibels) return useDecibelAxis(axis, extentOf(data));
  // Dots alone sit in a low strip, where they need a larger share of it above and below.
  return useLinearAxis(axis, extentOf(data), data.bars.empty() ? 0.25 : 0.05);
}

QCPScatterStyle dotOf(const QColor& color, double size) {
  return {QCPScatterStyle::ssCircle, color, color, size};
}

}  // namespace

BarPlot::BarPlot(QWidget* parent) : Plot(parent) {
  QCustomPlot& chart = plot();
  chart.yAxis->grid()->setPen(theme::kGrid);
  chart.axisRect()->setAutoMargins(QCP::msBottom);
  chart.axisRect()->setMinimumMargins({0, 0, 0, 8});
  chart.axisRect()->setMargins({kAxisWidth, 10, theme::kMargin, 8});
  chart.axisRect()->setRangeDrag(Qt::Horizontal);
  chart.axisRect()->setRangeZoom(Qt::Horizontal);
  chart.setInteractions(QCP::iRangeDrag | QCP::iRangeZoom);
  connect(chart.xAxis, qOverload<const QCPRange&>(&QCPAxis::rangeChanged), this,
          [this](const QCPRange& range) {
            const double half = barWidth() / 2;
            const QCPRange kept = range.bounded(keyOf(0) - half, keyOf(count() - 1) + half);
            if (count() > 0 && kept != range) plot().xAxis->setRange(kept);
          });
  setData({});
}

void BarPlot::setData(BarData data) {
  data_ = std::move(data);
  hideReadout();
  QCPAxis& keys = *plot().xAxis;
  keys.setLabel(data_.caption);
  keys.setTicks(!data_.caption.isEmpty() && count() > 0);
  keys.setTicker(QSharedPointer<RoundTicker>::create(5, data_.span ? 0 : 1));
  keys.setRange(keyOf(0) - barWidth() / 2, keyOf(std::max(count(), 1) - 1) + barWidth() / 2);
  plot().yAxis->setTicks(count() > 0);
  draw();
}

void BarPlot::setHighlighted(int index) {
  if (std::exchange(highlighted_, index) != index) draw();
}

QPoint BarPlot::positionOf(int index) const {
  return {qRound(plot().xAxis->coordToPixel(keyOf(index))), plot().axisRect()->center().y()};
}

int BarPlot::count() const {
  return static_cast<int>(std::max({data_.bars.size(), data_.dots.size(), data_.line.size()}));
}

double BarPlot::barWidth() const {
  const bool spans = data_.span && data_.span->high > data_.span->low && count() > 0;
  return spans ? (data_.span->high - data_.span->low) / count() : 1;
}

double BarPlot::keyOf(int index) const {
  return data_.span ? data_.span->low + (index + 0.5) * barWidth() : index;
}

int BarPlot::indexAt(QPoint position) const {
  const QRect area = plot().axisRect()->rect();
  if (position.x() < area.left() || position.x() > area.right()) return -1;
  const double index =
      std::round((plot().xAxis->pixelToCoord(position.x()) - keyOf(0)) / barWidth());
  return index >= 0 && index < count() ? static_cast<int>(index) : -1;
}

QString BarPlot::hoverTextAt(QPoint position) const {
  const int index = indexAt(position);
  return index >= 0 && data_.hoverText ? data_.hoverText(index) : QString();
}

void BarPlot::clickAt(QPoint position) {
  if (const int index = indexAt(position); index >= 0) emit clicked(index);
}

void BarPlot::draw() {
  plot().clearPlottables();
  plot().clearItems();
  drawBars(useValueAxis(*plot().yAxis, data_));
  drawCurves();
  drawLimits();
  plot().replot(QCustomPlot::rpQueuedReplot);
}

void BarPlot::drawBars(double base) {
  const bool gaps = count() <= kMostBarsWithGaps;
  const auto newBars = [&](const QColor& color, double outline) {
    auto* bars = new QCPBars(plot().xAxis, plot().yAxis);
    bars->setBaseValue(base);
    bars->setWidth(barWidth() * (gaps ? 0.84 : 1));
    bars->setBrush(color);
    // Without an outline, a bar narrower than a pixel would vanish.
    bars->setPen(gaps ? QPen(Qt::NoPen) : QPen(color, outline));
    return bars;
  };
  QCPBars* plain = newBars(theme::kBar, 0);
  QCPBars* marked = newBars(theme::kHighlight, 2);
  const QCPRange shown = plot().yAxis->range();
  for (int index = 0; index < std::ssize(data_.bars); ++index) {
    if (std::isnan(data_.bars[index])) continue;
    // QCustomPlot adds a bar's value to its base.
    const double height = std::clamp(data_.bars[index], shown.lower, shown.upper) - base;
    if (height != 0) (index == highlighted_ ? marked : plain)->addData(keyOf(index), height);
  }
}

void BarPlot::drawCurves() {
  const QCPRange shown = plot().yAxis->range();
  const auto newGraph = [&](const std::vector<double>& values, int begin, int end) {
    QCPGraph* graph = plot().addGraph();
    graph->setLineStyle(QCPGraph::lsNone);
    for (int index = std::max(begin, 0); index < std::min<int>(end, values.size()); ++index) {
      graph->addData(keyOf(index), std::clamp(values[index], shown.lower, shown.upper));
    }
    return graph;
  };

  QCPGraph* line = newGraph(data_.line, 0, count());
  line->setLineStyle(QCPGraph::lsLine);
  line->setPen(QPen(theme::kText, 1.5));

  const bool alone = data_.bars.empty();
  const double size = count() <= 32 ? 5 : count() <= kMostBarsWithGaps ? 3.5 : 2;
  newGraph(data_.dots, 0, count())
      ->setScatterStyle(dotOf(alone ? theme::kBar : theme::kText, size));
  if (alone) {
    newGraph(data_.dots, highlighted_, highlighted_ + 1)
        ->setScatterStyle(dotOf(theme::kHighlight, 8));
  }
}

void BarPlot::drawLimits() {
  if (!data_.limits) return;
  QColor shade = theme::kHighlight;
  shade.setAlpha(28);
  const auto place = [](QCPItemPosition* position, double key, double fromTop) {
    position->setTypeY(QCPItemPosition::ptAxisRectRatio);
    position->setCoords(key, fromTop);
  };
  for (const bool upper : {false, true}) {
    const double limit = upper ? data_.limits->high : data_.limits->low;
    auto* outside = new QCPItemRect(&plot());
    place(outside->topLeft, limit, 0);
    place(outside->bottomRight, limit + (upper ? 1 : -1) * count() * barWidth(), 1);
    outside->setPen(Qt::NoPen);
    outside->setBrush(shade);

    auto* line = new QCPItemLine(&plot());
    place(line->start, limit, 0);
    place(line->end, limit, 1);
    line->setPen(QPen(theme::kHighlight, 2));

    auto* label = new QCPItemText(&plot());
    place(label->position, limit, 0);
    label->setPositionAlignment(Qt::AlignTop | (upper ? Qt::AlignRight : Qt::AlignLeft));
    label->setPadding({5, 0, 5, 0});
    label->setText(numberText(limit));
    label->setFont(theme::smallFont());
    label->setColor(theme::kWarning);
  }
}

}  // namespace lowerdeck
