#include "ui/plots/bar_plot.h"

#include <qcustomplot.h>

#include <algorithm>
#include <cmath>

#include "ui/plots/axis_style.h"
#include "ui/plots/view_export.h"

namespace lowerdeck {
namespace {

constexpr int kAxisWidth = 50;  // The same for all, so that plots above each other line up.
constexpr double kWidestSpanDb = 45;
constexpr int kMostBarsWithGaps = 160;

// The extremes of all that can be drawn on the axis.
Interval extentOf(const BarData& data) {
  std::optional<Interval> extent;
  for (const auto* series : {&data.lows, &data.bars, &data.dots, &data.line}) {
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
  chart.axisRect()->setAutoMargins(QCP::msBottom);
  chart.axisRect()->setMinimumMargins({0, 0, 0, 8});
  chart.axisRect()->setMargins({kAxisWidth, 10, theme::kMargin, 8});
  chart.axisRect()->setRangeDrag(Qt::Horizontal);
  chart.axisRect()->setRangeZoom(Qt::Horizontal);
  chart.setInteractions(QCP::iRangeDrag | QCP::iRangeZoom);
  connect(chart.xAxis, qOverload<const QCPRange&>(&QCPAxis::rangeChanged), this,
          &BarPlot::keepZoomInside);
  theme::onChange(this, [this] { draw(); });
  setData({});
}

void BarPlot::setData(BarData data) {
  data_ = std::move(data);
  draggedLimit_ = nullptr;
  hideReadout();
  QCPAxis& keys = *plot().xAxis;
  keys.setLabel(data_.caption);
  keys.setTicks(!data_.caption.isEmpty() && count() > 0);
  keys.setTicker(QSharedPointer<RoundTicker>::create(5, data_.span ? 0 : 1));
  keys.setRange(allKeys().low, allKeys().high);
  plot().yAxis->setTicks(count() > 0);
  draw();
}

void BarPlot::setHighlighted(int index) {
  if (std::exchange(highlighted_, index) == index) return;
  reached_ = index;
  const QCPRange shown = plot().xAxis->range();
  if (index >= 0 && index < count() && !shown.contains(keyOf(index))) {
    plot().xAxis->moveRange(keyOf(index) - shown.center());
  }
  draw();
}

QPoint BarPlot::positionOf(int index) const { return positionOfKey(keyOf(index)); }

QPoint BarPlot::positionOfKey(double key) const {
  return {qRound(plot().xAxis->coordToPixel(key)), plot().axisRect()->center().y()};
}

Interval BarPlot::zoom() const {
  return {plot().xAxis->range().lower, plot().xAxis->range().upper};
}

void BarPlot::setZoom(Interval keys) {
  if (keys == zoom()) return;
  plot().xAxis->setRange(keys.low, keys.high);
  plot().replot(QCustomPlot::rpQueuedReplot);
}

Interval BarPlot::allKeys() const {
  const Interval bars{keyOf(0) - barWidth() / 2, keyOf(std::max(count(), 1) - 1) + barWidth() / 2};
  if (!data_.limits) return bars;
  // There is room to take hold of a limit, and to move it outwards.
  const Interval both{std::min(bars.low, data_.limits->low),
                      std::max(bars.high, data_.limits->high)};
  const double room = 0.03 * (both.high - both.low);
  return {both.low - room, both.high + room};
}

void BarPlot::keepZoomInside() {
  const QCPRange asked = plot().xAxis->range();
  const double half = barWidth() / 2;
  const QCPRange wide =
      asked.size() < half ? QCPRange(asked.center() - half, asked.center() + half) : asked;
  const QCPRange kept = wide.bounded(allKeys().low, allKeys().high);
  const QSignalBlocker quiet(plot().xAxis);
  plot().xAxis->setRange(kept);
  emit zoomed(zoom());
}

bool BarPlot::eventFilter(QObject* watched, QEvent* event) {
  if (event->type() == QEvent::MouseButtonDblClick) setZoom(allKeys());
  const auto* mouse = dynamic_cast<QMouseEvent*>(event);
  return (mouse && dragLimit(*mouse)) || Plot::eventFilter(watched, event);
}

double* BarPlot::limitAt(QPoint position) {
  constexpr int kReach = 7;
  if (!limitsMovable_ || !data_.limits) return nullptr;
  const int toLow = std::abs(positionOfKey(data_.limits->low).x() - position.x());
  const int toHigh = std::abs(positionOfKey(data_.limits->high).x() - position.x());
  if (std::min(toLow, toHigh) > kReach) return nullptr;
  return toLow < toHigh ? &data_.limits->low : &data_.limits->high;
}

bool BarPlot::dragLimit(const QMouseEvent& event) {
  if (!draggedLimit_) {
    double* limit = limitAt(event.pos());
    plot().setCursor(limit ? Qt::SplitHCursor : Qt::ArrowCursor);
    if (!limit || event.type() != QEvent::MouseButtonPress || event.button() != Qt::LeftButton)
      return false;
    draggedLimit_ = limit;
    limitsBeforeDrag_ = *data_.limits;
    hideReadout();
    return true;
  }
  const bool upper = draggedLimit_ == &data_.limits->high;
  if (event.type() == QEvent::MouseMove) {
    placeLimit(upper, plot().xAxis->pixelToCoord(event.pos().x()));
  } else if (event.type() == QEvent::MouseButtonRelease) {
    draggedLimit_ = nullptr;
    if (*data_.limits != limitsBeforeDrag_) emit limitsDragged(*data_.limits, upper);
  }
  return true;
}

void BarPlot::placeLimit(bool upper, double key) {
  key = std::clamp(key, zoom().low, zoom().high);
  const double least = barWidth() / 4;  // The range is never empty.
  Interval& limits = *data_.limits;
  if (upper) {
    limits.high = std::max({key, 0.0, limits.low + least});
  } else {
    limits.low = std::min({key, 0.0, limits.high - least});
  }
  draw();
}

void BarPlot::moveBy(QPoint step, Qt::KeyboardModifiers modifiers) {
  if (step.x() == 0 || count() == 0) return;
  if (limitsMovable_ && data_.limits && (modifiers & (Qt::ShiftModifier | Qt::AltModifier))) {
    constexpr double kShareForEachPress = 0.02;
    const bool upper = modifiers.testFlag(Qt::ShiftModifier);
    const Interval old = *data_.limits;
    placeLimit(upper, (upper ? old.high : old.low) +
                          step.x() * kShareForEachPress * (zoom().high - zoom().low));
    if (*data_.limits != old) emit limitsDragged(*data_.limits, upper);
    return;
  }
  const int index = std::clamp(reached_ + step.x(), 0, count() - 1);
  reached_ = index;
  emit clicked(index);
  if (data_.hoverText && index < count()) showReadout(positionOf(index), data_.hoverText(index));
}

QString BarPlot::csv() const {
  QStringList headings{data_.span ? "bin centre" : "index"};
  if (!data_.names.isEmpty()) headings << "name";
  headings << (data_.headings.isEmpty() ? QStringList{accessibleName()} : data_.headings);
  for (QString& heading : headings) heading = csvText(heading);
  QString text = headings.join(',') + '\n';
  for (int index = 0; index < count(); ++index) {
    QStringList cells{csvNumber(keyOf(index))};
    if (!data_.names.isEmpty()) cells << csvText(data_.names[index]);
    for (const auto* series : {&data_.lows, &data_.bars, &data_.dots, &data_.line}) {
      if (!series->empty()) cells << csvNumber((*series)[index]);
    }
    text += cells.join(',') + '\n';
  }
  return text;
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
  if (index < 0 || index >= count()) return -1;
  // Where several bars share a pixel, the user sees the tallest and means that one.
  const double perPixel = plot().xAxis->range().size() / barWidth() / area.width();
  if (perPixel <= 1 || data_.bars.empty()) return static_cast<int>(index);
  const auto at = [this](double place) {
    return data_.bars.begin() + std::clamp(static_cast<int>(place), 0, count());
  };
  const auto [least, most] = std::minmax_element(at(index - perPixel), at(index + perPixel + 1));
  return static_cast<int>((data_.axis == ValueAxis::Decibels ? least : most) - data_.bars.begin());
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
  plot().yAxis->grid()->setPen(theme::kGrid());
  const double base = useValueAxis(*plot().yAxis, data_);
  data_.lows.empty() ? drawBars(base) : drawRanges();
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

void BarPlot::drawRanges() {
  const auto newRanges = [this](const QColor& color, double outline) {
    auto* ranges = new QCPFinancial(plot().xAxis, plot().yAxis);
    ranges->setChartStyle(QCPFinancial::csCandlestick);
    ranges->setTwoColored(false);
    ranges->setWidth(barWidth() * 0.7);
    ranges->setBrush(color);
    ranges->setPen(QPen(color, outline));
    return ranges;
  };
  QCPFinancial* plain = newRanges(theme::kBar, 0);
  QCPFinancial* marked = newRanges(theme::kHighlight, 2);
  for (int index = 0; index < std::ssize(data_.lows); ++index) {
    const double low = data_.lows[index];
    const double high = data_.bars[index];
    (index == highlighted_ ? marked : plain)->addData(keyOf(index), low, high, low, high);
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
  line->setPen(QPen(theme::kText(), 1.5));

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
    place(outside->bottomRight, upper ? allKeys().high : allKeys().low, 1);
    outside->setPen(Qt::NoPen);
    outside->setBrush(shade);

    auto* line = new QCPItemLine(&plot());
    place(line->start, limit, 0);
    place(line->end, limit, 1);
    line->setPen(QPen(theme::kHighlight(), 2));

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
