#include "ui/plots/curve_plot.h"

#include <qcustomplot.h>

#include "ui/plots/axis_style.h"
#include "ui/plots/view_export.h"

namespace lowerdeck {

CurvePlot::CurvePlot(QWidget* parent)
    : Plot(parent), sound_(new QCPAxisRect(&plot())), mark_(new QCPItemStraightLine(&plot())) {
  QCPLayoutGrid& grid = *plot().plotLayout();
  QCPAxisRect* curves = plot().axisRect();
  grid.insertRow(0);
  grid.addElement(0, 0, sound_);
  grid.setRowStretchFactors({1, 2});
  auto* margins = new QCPMarginGroup(&plot());
  for (QCPAxisRect* area : {sound_, curves}) {
    area->setMarginGroup(QCP::msLeft | QCP::msRight, margins);
    area->setRangeDragAxes(plot().xAxis, nullptr);
    area->setRangeZoomAxes(plot().xAxis, nullptr);
  }
  plot().setInteractions(QCP::iRangeDrag | QCP::iRangeZoom);
  plot().yAxis->setTicker(QSharedPointer<RoundTicker>::create(2, 0));
  sound_->axis(QCPAxis::atBottom)->setVisible(false);
  sound_->axis(QCPAxis::atLeft)->setTickLabels(false);
  mark_->setClipToAxisRect(false);
  connect(plot().xAxis, qOverload<const QCPRange&>(&QCPAxis::rangeChanged), this,
          [this](const QCPRange& range) {
            const QCPRange inside = range.bounded(0, std::max(count(), 1) * step());
            if (inside != range) plot().xAxis->setRange(inside);
            sound_->axis(QCPAxis::atBottom)->setRange(inside);
          });
  theme::onChange(this, [this] { draw(); });
}

void CurvePlot::setData(CurveData data) {
  const bool isAsLong = std::ssize(data.scores[0]) == count();
  data_ = std::move(data);
  hideReadout();
  plot().xAxis->setTicker(QSharedPointer<RoundTicker>::create(
      6, data_.secondsPerFrame > 0 ? 0 : 1, data_.secondsPerFrame > 0 ? " s" : ""));
  plot().xAxis->setLabel(QString(data_.secondsPerFrame > 0 ? "time" : "frame") +
                         " · broad: float · thin: converted" +
                         (data_.truth.empty() ? "" : " · shaded: truth"));
  if (!isAsLong) plot().xAxis->setRange(0, count() * step());
  draw();
}

void CurvePlot::draw() {
  plot().clearGraphs();
  styleAxis(*sound_->axis(QCPAxis::atLeft));
  plot().yAxis->grid()->setPen(QPen(theme::kGrid()));
  mark_->setPen(QPen(theme::kText(), 1, Qt::DashLine));
  QCPRange scores(0, 1);
  const auto addCurve = [&](const std::vector<float>& values, const QPen& pen) {
    QCPGraph* graph = plot().addGraph();
    graph->setPen(pen);
    for (size_t i = 0; i < values.size(); ++i) {
      graph->addData((static_cast<double>(i) + 0.5) * step(), values[i]);
      if (std::isfinite(values[i])) scores.expand(values[i]);
    }
    return graph;
  };
  QCPGraph* truth = addCurve(data_.truth, Qt::NoPen);
  truth->setLineStyle(QCPGraph::lsStepCenter);
  truth->setBrush(theme::kSelection());
  addCurve(data_.scores[0], QPen(theme::kBar(), 3));
  addCurve(data_.scores[1], QPen(theme::kHighlight(), 1.5));
  plot().yAxis->setRange(scores.lower - scores.size() / 30, scores.upper + scores.size() / 30);

  QCPGraph* wave = plot().addGraph(sound_->axis(QCPAxis::atBottom), sound_->axis(QCPAxis::atLeft));
  wave->setPen(QPen(theme::kEdge()));
  const double stretch = count() * step() / static_cast<double>(data_.waveform.size());
  float loudest = 1e-6F;
  for (double time = 0; const auto& [low, high] : data_.waveform) {
    wave->addData(time, low);
    wave->addData(time + stretch / 2, high);
    loudest = std::max({loudest, -low, high});
    time += stretch;
  }
  wave->valueAxis()->setRange(-loudest, loudest);
  sound_->setMaximumSize(QWIDGETSIZE_MAX, data_.waveform.empty() ? 0 : QWIDGETSIZE_MAX);
  plot().replot(QCustomPlot::rpQueuedReplot);
}

void CurvePlot::setMarked(int frame) {
  marked_ = frame;
  mark_->point1->setCoords((frame + 0.5) * step(), 0);
  mark_->point2->setCoords((frame + 0.5) * step(), 1);
  plot().replot(QCustomPlot::rpQueuedReplot);
}

QPoint CurvePlot::positionOf(int frame) const {
  return {qRound(plot().xAxis->coordToPixel((frame + 0.5) * step())),
          plot().xAxis->axisRect()->center().y()};
}

int CurvePlot::frameAt(QPoint position) const {
  const double frame = plot().xAxis->pixelToCoord(position.x()) / step();
  return frame >= 0 && frame < count() ? static_cast<int>(frame) : -1;
}

QString CurvePlot::hoverTextAt(QPoint position) const {
  const int frame = frameAt(position);
  if (frame < 0) return {};
  return QString("frame %1\nfloat %2 · converted %3")
      .arg(QString::number(frame), numberText(data_.scores[0][frame], 3),
           numberText(data_.scores[1][frame], 3));
}

void CurvePlot::clickAt(QPoint position) {
  if (const int frame = frameAt(position); frame >= 0) emit clicked(frame);
}

void CurvePlot::moveBy(QPoint step, Qt::KeyboardModifiers /*modifiers*/) {
  if (count() > 0) emit clicked(std::clamp(marked_ + step.x(), 0, count() - 1));
}

QString CurvePlot::csv() const {
  QString text = "frame,float,converted\n";
  for (int frame = 0; frame < count(); ++frame) {
    text += QString("%1,%2,%3\n")
                .arg(QString::number(frame), csvNumber(data_.scores[0][frame]),
                     csvNumber(data_.scores[1][frame]));
  }
  return text;
}

}  // namespace lowerdeck
