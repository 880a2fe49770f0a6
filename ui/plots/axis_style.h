#pragma once

// Private to ui/plots: it includes QCustomPlot.

#include <qcustomplot.h>

#include "ui/theme/text.h"
#include "ui/theme/theme.h"

namespace lowerdeck {

// Small grey labels, and no lines.
inline void styleAxis(QCPAxis& axis) {
  axis.setBasePen(Qt::NoPen);
  axis.setTickPen(Qt::NoPen);
  axis.setSubTicks(false);
  axis.setTickLength(0);
  axis.setTickLabelFont(theme::smallFont());
  axis.setTickLabelColor(theme::kMuted);
  axis.setLabelFont(theme::smallFont());
  axis.setLabelColor(theme::kMuted);
  axis.setLabelPadding(2);
  axis.grid()->setPen(Qt::NoPen);
  axis.grid()->setZeroLinePen(Qt::NoPen);
}

// Ticks at round numbers, written as the rest of the window writes them.
class RoundTicker : public QCPAxisTicker {
 public:
  RoundTicker(int count, double smallestStep, QString unit = {})
      : smallestStep_(smallestStep), unit_(std::move(unit)) {
    setTickCount(count);
  }

 protected:
  double getTickStep(const QCPRange& range) override {
    const double step = std::max(QCPAxisTicker::getTickStep(range), smallestStep_);
    return smallestStep_ > 0 ? smallestStep_ * std::floor(step / smallestStep_) : step;
  }
  QString getTickLabel(double tick, const QLocale& /*locale*/, QChar /*format*/,
                       int /*precision*/) override {
    return (std::abs(tick) >= 10000 ? magnitudeText(tick) : numberText(tick)) + unit_;
  }

 private:
  double smallestStep_;
  QString unit_;
};

}  // namespace lowerdeck
