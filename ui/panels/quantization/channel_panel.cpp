#include "ui/panels/quantization/channel_panel.h"

#include <QVBoxLayout>
#include <cmath>

#include "ui/panels/quantization/activation_panel.h"
#include "ui/panels/quantization/channel_table.h"
#include "ui/plots/bar_plot.h"
#include "ui/state/document.h"
#include "ui/theme/section_header.h"
#include "ui/theme/text.h"

namespace lowerdeck {

ChannelPanel::ChannelPanel(Document& document, QWidget* parent)
    : QWidget(parent),
      document_(document),
      scaleHeader_(new SectionHeader("Weight scale per channel")),
      zeroHeader_(new SectionHeader("Zero point per channel")),
      weightsHeader_(new SectionHeader("Weights")),
      scales_(new BarPlot),
      zeroPoints_(new BarPlot),
      ranges_(new BarPlot),
      weights_(new BarPlot),
      input_(new ActivationPanel("Input activation")),
      output_(new ActivationPanel("Output activation")),
      table_(new ChannelTable),
      channelsLane_(document.jobs()),
      weightsLane_(document.jobs()) {
  scales_->setAccessibleName("Weight scale per channel");
  zeroPoints_->setAccessibleName("Zero point per channel");
  weights_->setAccessibleName("Weights of the channel");
  input_->hide();

  ranges_->setAccessibleName("Output range per channel");

  scaleSection_ = stackOf({scaleHeader_, scales_, zeroHeader_, zeroPoints_});
  rangeSection_ =
      stackOf({new SectionHeader("Output range per channel", "over the samples"), ranges_});
  QWidget* weights = stackOf({weightsHeader_, weights_});
  needChannels_ = {weights, table_};
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins({});
  layout->setSpacing(0);
  layout->addWidget(scaleSection_, 34);
  layout->addWidget(input_, 26);
  layout->addWidget(rangeSection_, 15);
  layout->addWidget(stackOf({weights, output_}, Qt::Horizontal), 26);
  layout->addWidget(table_, 25);

  linkChannelPlots();
  connect(table_, &ChannelTable::channelChosen, this, &ChannelPanel::choose);
  connect(&document, &Document::channelChanged, this, &ChannelPanel::showCurrentChannel);
}

// They share the chosen channel and the zoom.
void ChannelPanel::linkChannelPlots() {
  for (BarPlot* plot : {scales_, zeroPoints_, ranges_}) {
    connect(plot, &BarPlot::clicked, this, &ChannelPanel::choose);
    connect(plot, &BarPlot::zoomed, this, [this, plot](Interval keys) {
      const auto size = [](const BarPlot* of) {
        return of->barData().bars.size() + of->barData().dots.size();
      };
      for (BarPlot* other : {scales_, zeroPoints_, ranges_}) {
        if (other == plot || size(other) != size(plot)) continue;
        const QSignalBlocker quiet(other);
        other->setZoom(keys);
      }
    });
  }
}

void ChannelPanel::clear() {
  conversion_ = nullptr;
  measured_ = nullptr;
  channelsLane_.drop();
  weightsLane_.drop();
  table_->setChannels({});
  for (BarPlot* plot : {scales_, zeroPoints_, ranges_, weights_}) plot->setData({});
  for (ActivationPanel* panel : {input_, output_}) panel->clear();
}

void ChannelPanel::showLayer(const QuantizedLayer& layer) {
  if (conversion_ == document_.conversion() && layer_.node == layer.node) return;
  conversion_ = document_.conversion();
  layer_ = layer;
  weightsLane_.drop();
  channelsLane_.start(
      [conversion = conversion_, node = layer.node](const Task&) {
        return Result<std::vector<ChannelStatistics>>(
            channelStatistics(conversion->timeline.result(), node, conversion->floatGraph));
      },
      [this](const Result<std::vector<ChannelStatistics>>& channels) {
        table_->setChannels(channels.value_or(std::vector<ChannelStatistics>()),
                            !isFloat(layer_.filterElement));
        showChannels();
        showActivations();
        showCurrentChannel();
        if (!channels) scaleHeader_->setNote(qText(channels.error().message));
      });
}

void ChannelPanel::setMeasured(std::shared_ptr<const Calibration> measured) {
  measured_ = std::move(measured);
  if (conversion_) showActivations();
}

void ChannelPanel::showChannels() {
  const std::vector<ChannelStatistics>& channels = table_->channels();
  for (QWidget* widget : std::as_const(needChannels_)) widget->setVisible(!channels.empty());
  scaleSection_->setVisible(!channels.empty() && !isFloat(layer_.filterElement));

  const auto describe = [this](int index) {
    const ChannelStatistics& channel = table_->channels()[index];
    return QString("channel %1 · scale %2\nzero point %3 · %4× the median")
        .arg(QString::number(index), numberText(channel.scale), integerText(channel.zeroPoint),
             numberText(channel.timesMedian, 3));
  };
  BarData scales{.axis = ValueAxis::Log, .caption = "output channel", .hoverText = describe};
  BarData zeroPoints{.hoverText = describe};
  for (const ChannelStatistics& channel : channels) {
    scales.bars.push_back(channel.scale);
    zeroPoints.dots.push_back(static_cast<double>(channel.zeroPoint));
  }
  const bool symmetric = std::ranges::count(zeroPoints.dots, 0.0) == std::ssize(channels);
  scaleHeader_->setNote(QString("%1 · %2 · %3 · log axis")
                            .arg(qText(layer_.name), qText(shapeText(layer_.filterShape)),
                                 symmetric ? "symmetric" : "asymmetric"));
  const Target target = conversion_->recipe.passes.target;
  zeroHeader_->setNote(!symmetric ? (target->packsWeights ? "of each first block, rounded" : "")
                       : target->asymmetricWeights || target->packsWeights
                           ? "all 0"
                           : "all 0, as this target requires");
  zeroPoints_->setFixedHeight(symmetric ? 36 : 80);
  scales_->setData(std::move(scales));
  zeroPoints_->setData(std::move(zeroPoints));
}

void ChannelPanel::showCurrentChannel() {
  const std::vector<ChannelStatistics>& channels = table_->channels();
  if (channelsLane_.isRunning()) return;
  if (channels.empty()) return ranges_->setHighlighted(document_.channel().value_or(-1));
  // Until the user picks one, it is the first in the table.
  const std::optional<int> chosen = document_.channel();
  const int channel = chosen && *chosen < std::ssize(channels) ? *chosen : table_->topChannel();
  scales_->setHighlighted(channel);
  zeroPoints_->setHighlighted(channel);
  ranges_->setHighlighted(channel);
  table_->markChannel(channel);
  weightsLane_.start(
      [conversion = conversion_, node = layer_.node, channel](const Task&) {
        return Result<ChannelWeights>(
            channelWeights(conversion->timeline.result(), node, channel, conversion->floatGraph));
      },
      [this, channel](const Result<ChannelWeights>& weights) {
        showWeights(channel, weights.value_or(ChannelWeights()));
        if (!weights) weightsHeader_->setNote(qText(weights.error().message));
      });
}

void ChannelPanel::showWeights(int channel, const ChannelWeights& weights) {
  const bool both = !weights.original.empty();
  weightsHeader_->setTitle(QString("Weights of channel %1").arg(channel));
  const QString type = qText(nameOf(layer_.filterElement));
  weightsHeader_->setNote(both ? "bars: " + type + " · dots: float" : type + ", dequantized");
  weights_->setData({.bars = {weights.dequantized.begin(), weights.dequantized.end()},
                     .dots = {weights.original.begin(), weights.original.end()},
                     .caption = "tap",
                     .hoverText =
                         [weights, both, type](int tap) {
                           const QString original =
                               both ? "float " + numberText(weights.original[tap]) + " · " : "";
                           return QString("tap %1\n%2%3 %4")
                               .arg(QString::number(tap), original, type,
                                    numberText(weights.dequantized[tap]));
                         },
                     .headings = both ? QStringList{type, "float"} : QStringList{type}});
}

void ChannelPanel::showActivations() {
  const Calibration* calibration = measured_ ? measured_.get() : conversion_->calibration.get();
  output_->showTensor(layer_.output, calibration);
  showRanges(calibration);
  // It takes the place of the weights.
  const bool showsInput = layer_.channels == 0 && !layer_.inputs.empty();
  input_->setVisible(showsInput);
  if (showsInput)
    input_->showTensor(layer_.inputs.front(), calibration,
                       qText(layer_.name) + " has no weights · ");
}

void ChannelPanel::showRanges(const Calibration* calibration) {
  const ActivationStatistics* seen =
      calibration ? calibration->find(layer_.output.floatValue) : nullptr;
  const std::vector<RealRange> ranges = seen ? seen->channels : std::vector<RealRange>();
  BarData data{.headings = {"min", "max"}};
  for (const RealRange& range : ranges) {
    data.lows.push_back(range.min);
    data.bars.push_back(range.max);
  }
  data.hoverText = [ranges, step = layer_.output.scale](int index) {
    const auto [min, max] = ranges[index];
    const QString text = QString("channel %1 · %2 … %3")
                             .arg(QString::number(index), numberText(min), numberText(max));
    return step > 0 ? text + "\nspans " + integerText(std::llround((max - min) / step)) + " steps"
                    : text;
  };
  ranges_->setData(std::move(data));
  rangeSection_->setVisible(!ranges.empty());
}

void ChannelPanel::choose(int channel) {
  document_.select(layer_.node);
  document_.selectChannel(channel);
}

}  // namespace lowerdeck
