#include "ui/plots/point_plot.h"

#include <qcustomplot.h>

#include "ui/plots/axis_style.h"
#include "ui/plots/view_export.h"

namespace lowerdeck {
namespace {

constexpr int kPointReach = 16;  // In pixels.

QString pointText(const PlotPoint& point) {
  return QString("%1\n%2 KB · %3").arg(point.name, numberText(point.kilobytes), point.valueText);
}

void padAxis(QCPAxis& axis, double least) {
  const double margin = std::max(axis.range().size() / 8, least);
  axis.setRange(axis.range().lower - margin, axis.range().upper + margin);
}

}  // namespace

PointPlot::PointPlot(QWidget* parent) : Plot(parent) {
  plot().xAxis->setTicker(QSharedPointer<RoundTicker>::create(5, 0, " KB"));
  plot().yAxis->setTicker(QSharedPointer<RoundTicker>::create(4, 0));
  plot().xAxis->setLabel("size of the file");

  theme::onChange(this, [this] { draw(); });
  draw();
}

void PointPlot::setData(const QString& valueName, std::vector<PlotPoint> points,
                        const std::optional<PlotPoint>& reference, int picked) {
  plot().yAxis->setLabel(valueName);
  points_ = std::move(points);
  reference_ = reference;
  picked_ = picked;
  hideReadout();
  draw();
}

void PointPlot::draw() {
  plot().clearGraphs();
  plot().yAxis->grid()->setPen(QPen(theme::kGrid()));
  for (QCPAxis* axis : {plot().xAxis, plot().yAxis}) axis->setVisible(!points_.empty());
  const PlotPoint first = points_.empty() ? PlotPoint() : points_.front();
  QCPRange sizes(first.kilobytes, first.kilobytes);
  QCPRange errors(first.value, first.value);
  const auto addPoint = [&](const PlotPoint& point, const QCPScatterStyle& style) {
    QCPGraph* graph = plot().addGraph();
    graph->addData(point.kilobytes, point.value);
    graph->setScatterStyle(style);
    sizes.expand(point.kilobytes);
    errors.expand(point.value);
  };
  for (const PlotPoint& point : points_) {
    addPoint(point, {QCPScatterStyle::ssDisc, theme::kBar(), 9});
  }
  if (reference_) addPoint(*reference_, {QCPScatterStyle::ssCircle, theme::kMuted(), 9});
  if (picked_ >= 0)
    addPoint(points_.at(picked_), {QCPScatterStyle::ssDisc, theme::kHighlight(), 15});
  // An axis refuses a range without width.
  plot().xAxis->setRange(sizes.lower * 0.999, sizes.upper * 1.001 + 0.001);
  plot().yAxis->setRange(errors.lower - 1e-4, errors.upper + 1e-4);
  padAxis(*plot().xAxis, sizes.upper / 100);
  padAxis(*plot().yAxis, std::abs(errors.upper) / 1000);
  plot().replot();
}

QPoint PointPlot::pixelOf(const PlotPoint& point) const {
  return QPointF(plot().xAxis->coordToPixel(point.kilobytes),
                 plot().yAxis->coordToPixel(point.value))
      .toPoint();
}

QPoint PointPlot::positionOf(int index) const { return pixelOf(points_.at(index)); }

int PointPlot::indexAt(QPoint position) const {
  const auto distanceOf = [&](const PlotPoint& point) {
    return (pixelOf(point) - position).manhattanLength();
  };
  const auto nearest = std::ranges::min_element(points_, {}, distanceOf);
  const bool isNear = nearest != points_.end() && distanceOf(*nearest) <= kPointReach;
  return isNear ? static_cast<int>(nearest - points_.begin()) : -1;
}

QString PointPlot::hoverTextAt(QPoint position) const {
  if (const int index = indexAt(position); index >= 0) return pointText(points_[index]);
  const bool isNear =
      reference_ && (pixelOf(*reference_) - position).manhattanLength() <= kPointReach;
  return isNear ? pointText(*reference_) : QString();
}

void PointPlot::clickAt(QPoint position) {
  if (const int index = indexAt(position); index >= 0) emit clicked(index);
}

QString PointPlot::csv() const {
  QString text = "model,\"size, KB\"," + csvText(plot().yAxis->label()) + '\n';
  for (const PlotPoint& point : points_) {
    text += QString("%1,%2,%3\n")
                .arg(csvText(point.name), csvNumber(point.kilobytes), csvNumber(point.value));
  }
  return text;
}

}  // namespace lowerdeck
