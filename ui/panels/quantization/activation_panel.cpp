#include "ui/panels/quantization/activation_panel.h"

#include <cmath>

#include "core/quant/calibration.h"
#include "core/quant/layers.h"
#include "ui/plots/bar_plot.h"
#include "ui/theme/labels.h"
#include "ui/theme/section_header.h"
#include "ui/theme/text.h"

namespace lowerdeck {
namespace {

constexpr int64_t kMostHistogramBars = 96;

// Neighbouring bins are joined, so that each bar is wide enough to point at.
BarData histogramBars(const Histogram& histogram) {
  const std::vector<int64_t>& counts = histogram.counts();
  const int64_t joined =
      std::max<int64_t>(1, (std::ssize(counts) + kMostHistogramBars - 1) / kMostHistogramBars);
  BarData data{.axis = ValueAxis::Log, .caption = "value"};
  data.headings << "count";
  data.bars.resize((counts.size() + joined - 1) / joined);
  for (int64_t bin = 0; bin < std::ssize(counts); ++bin) data.bars[bin / joined] += counts[bin];

  const double low = histogram.edge(0);
  const double width = histogram.binWidth() * joined;
  data.span = Interval{low, low + width * data.bars.size()};
  data.hoverText = [low, width, bars = data.bars](int bar) {
    return QString("%1 … %2\n%3 values")
        .arg(numberText(low + bar * width), numberText(low + (bar + 1) * width),
             integerText(std::llround(bars[bar])));
  };
  return data;
}

}  // namespace

ActivationPanel::ActivationPanel(const QString& title, QWidget* parent)
    : QWidget(parent),
      header_(new SectionHeader(title)),
      plot_(new BarPlot),
      unmeasured_(new EmptyState) {
  unmeasured_->hide();
  plot_->setAccessibleName(title);
  fillWith(*this, stackOf({header_, plot_, unmeasured_}));
  connect(plot_, &BarPlot::limitsDragged, this, [this](Interval limits, bool upper) {
    const double reach = upper ? limits.high : -limits.low;
    if (symmetric_ && reach > 0) limits = {-reach, reach};
    emit limitsChosen({static_cast<float>(limits.low), static_cast<float>(limits.high)});
  });
}

void ActivationPanel::setLimitsMovable(bool movable) {
  movable_ = movable;
  plot_->setLimitsMovable(movable);
  showNote();
}

void ActivationPanel::showNote() {
  header_->setNote((movable_ && plot_->barData().limits ? "drag the limits · " : "") + note_);
}

void ActivationPanel::clear() {
  note_.clear();
  plot_->setData({});
  showNote();
}

void ActivationPanel::showTensor(const TensorScale& tensor, const Calibration* calibration,
                                 const QString& remark) {
  const ActivationStatistics* seen = calibration ? calibration->find(tensor.floatValue) : nullptr;
  plot_->setVisible(seen != nullptr);
  unmeasured_->setVisible(seen == nullptr);
  unmeasured_->setText(tensor.isQuantized()
                           ? "Its scale came with the model. Choose samples to see its values."
                           : "It is float, so it has no range to measure.");
  if (!seen) return clear();

  BarData data = histogramBars(seen->histogram);
  note_ = remark + "float";
  if (tensor.isQuantized()) {
    data.limits = Interval{tensor.low, tensor.high};
    note_ = remark + percentText(seen->histogram.fractionOutside(tensor.low, tensor.high), 2) +
            " clipped";
  }
  symmetric_ = tensor.element == ElementType::Int16;
  plot_->setData(std::move(data));
  showNote();
}

}  // namespace lowerdeck
