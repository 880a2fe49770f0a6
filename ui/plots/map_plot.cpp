#include "ui/plots/map_plot.h"

#include <qcustomplot.h>

#include <algorithm>

#include "ui/plots/axis_style.h"
#include "ui/plots/view_export.h"

namespace lowerdeck {
namespace {

constexpr int kScaleHeight = 48;  // The colour bar, its numbers and the caption.
// Cells are square, unless that would leave a sliver.
constexpr double kWidestAspect = 6;

template <class Stops>
QCPColorGradient gradientOf(const Stops& stops) {
  QCPColorGradient gradient;
  gradient.clearColorStops();
  for (size_t i = 0; i < stops.size(); ++i) {
    gradient.setColorStopAt(static_cast<double>(i) / (stops.size() - 1), stops[i]);
  }
  gradient.setLevelCount(255);
  gradient.setNanHandling(QCPColorGradient::nhTransparent);
  return gradient;
}

}  // namespace

MapPlot::MapPlot(Colors colors, const QString& caption, QWidget* parent)
    : Plot(parent),
      map_(new QCPColorMap(plot().xAxis, plot().yAxis)),
      scale_(new QCPColorScale(&plot())),
      mark_(new QCPItemRect(&plot())) {
  mark_->setVisible(false);
  plot().xAxis->setVisible(false);
  plot().yAxis->setVisible(false);
  plot().yAxis->setRangeReversed(true);
  plot().axisRect()->setAutoMargins(QCP::msNone);

  plot().plotLayout()->addElement(1, 0, scale_);
  plot().plotLayout()->setRowSpacing(0);
  scale_->setType(QCPAxis::atBottom);
  scale_->setBarWidth(7);
  scale_->setRangeDrag(false);
  scale_->setRangeZoom(false);
  scale_->setAutoMargins(QCP::msNone);
  setCaption(caption);

  map_->setColorScale(scale_);
  map_->setInterpolate(false);
  restyle(colors);
  theme::onChange(this, [this, colors] { restyle(colors); });
  setData({});
}

void MapPlot::restyle(Colors colors) {
  mark_->setPen(QPen(theme::kHighlight(), 2));
  for (QCPAxis* axis : scale_->axis()->axisRect()->axes()) styleAxis(*axis);
  map_->setGradient(colors == Colors::Sequential ? gradientOf(theme::kSequentialColors)
                                                 : gradientOf(theme::kDivergingColors));
  plot().replot(QCustomPlot::rpQueuedReplot);
}

void MapPlot::setCaption(const QString& caption) {
  setAccessibleName(caption);
  scale_->setLabel(caption);
}

void MapPlot::setMarked(int cell) {
  const int row = cell / std::max(data_.columns, 1);
  const int column = cell - row * data_.columns;
  reached_ = cell;
  mark_->setVisible(cell >= 0);
  mark_->topLeft->setCoords(column, row);
  mark_->bottomRight->setCoords(column + 1, row + 1);
  plot().replot(QCustomPlot::rpQueuedReplot);
}

void MapPlot::setData(MapData data) {
  data_ = std::move(data);
  hideReadout();
  // QCustomPlot cannot place a map that is one cell thick, so each cell is drawn as 2×2.
  QCPColorMapData& cells = *map_->data();
  cells.setSize(2 * data_.columns, 2 * data_.rows);
  cells.setRange({0.25, data_.columns - 0.25}, {0.25, data_.rows - 0.25});
  for (int y = 0; y < 2 * data_.rows; ++y) {
    for (int x = 0; x < 2 * data_.columns; ++x) {
      cells.setCell(x, y, data_.values[y / 2 * data_.columns + x / 2]);
    }
  }
  plot().xAxis->setRange(0, std::max(data_.columns, 1));
  plot().yAxis->setRange(0, std::max(data_.rows, 1));

  const QCPRange range(data_.low, data_.high > data_.low ? data_.high : data_.low + 1);
  map_->setDataRange(range);
  auto ticker = QSharedPointer<QCPAxisTickerText>::create();
  for (const double tick : {range.lower, range.center(), range.upper}) {
    ticker->addTick(tick, numberText(tick, 3));
  }
  scale_->axis()->setTicker(ticker);
  fitCells();
}

QPoint MapPlot::positionOf(int row, int column) const {
  return map_->coordsToPixels(column + 0.5, row + 0.5).toPoint();
}

void MapPlot::resizeEvent(QResizeEvent* /*event*/) { fitCells(); }

void MapPlot::fitCells() {
  constexpr int kSide = 24;  // Room for half of a number at each end of the scale.
  constexpr int kGap = 6;
  const QSizeF room(width() - 2 * kSide, height() - kScaleHeight - theme::kMargin - kGap);
  const double aspect = std::clamp(std::max(data_.columns, 1) / std::max<double>(data_.rows, 1),
                                   1 / kWidestAspect, kWidestAspect);
  const QSize size = QSizeF(aspect, 1).scaled(room, Qt::KeepAspectRatio).toSize();
  const int side = (width() - size.width()) / 2;
  const int spare = (qRound(room.height()) - size.height()) / 2;
  plot().axisRect()->setMargins({side, theme::kMargin + spare, side, kGap});
  const int scaleSide = std::max(kSide, std::min(side, width() / 2 - 70));
  scale_->setMargins({scaleSide, 0, scaleSide, spare + kGap});
  plot().replot(QCustomPlot::rpQueuedReplot);
}

int MapPlot::cellAt(QPoint position) const {
  double x = 0;
  double y = 0;
  map_->pixelsToCoords(position, x, y);
  const bool inside = x >= 0 && x < data_.columns && y >= 0 && y < data_.rows;
  return inside ? static_cast<int>(y) * data_.columns + static_cast<int>(x) : -1;
}

QString MapPlot::hoverTextAt(QPoint position) const {
  const int cell = cellAt(position);
  return cell >= 0 && data_.hoverText ? data_.hoverText(cell) : QString();
}

void MapPlot::clickAt(QPoint position) {
  if (const int cell = cellAt(position); cell >= 0) emit clicked(cell);
}

void MapPlot::moveBy(QPoint step, Qt::KeyboardModifiers /*modifiers*/) {
  if (data_.values.empty()) return;
  const QPoint to =
      reached_ < 0 ? QPoint() : QPoint(reached_ % data_.columns, reached_ / data_.columns) + step;
  const int row = std::clamp(to.y(), 0, data_.rows - 1);
  const int column = std::clamp(to.x(), 0, data_.columns - 1);
  const int cell = row * data_.columns + column;
  reached_ = cell;
  if (data_.hoverText) showReadout(positionOf(row, column), data_.hoverText(cell));
  emit clicked(cell);
}

QString MapPlot::csv() const {
  QString text;
  for (int cell = 0; cell < std::ssize(data_.values); ++cell) {
    text += csvNumber(data_.values[cell]) + ((cell + 1) % data_.columns == 0 ? '\n' : ',');
  }
  return text;
}

}  // namespace lowerdeck
