#pragma once

#include <QWidget>
#include <memory>

#include "core/quant/layers.h"
#include "ui/panels/compare/serial_lane.h"
#include "ui/state/job_runner.h"

namespace lowerdeck {

class ActivationPanel;
class BarPlot;
class ChannelTable;
class Document;
class SectionHeader;
struct Calibration;
struct ChannelWeights;
struct Conversion;

// One quantized layer: its scales and zero points, one channel's weights, and its output's range.
class ChannelPanel : public QWidget {
  Q_OBJECT

 public:
  explicit ChannelPanel(Document& document, QWidget* parent = nullptr);

  // A layer of the document's conversion.
  void showLayer(const QuantizedLayer& layer);
  // For a model that came quantized, and so has no calibration: what its samples gave.
  void setMeasured(std::shared_ptr<const Calibration> measured);
  void clear();
  ActivationPanel& output() const { return *output_; }

 private:
  void showChannels();
  void showCurrentChannel();
  void showWeights(int channel, const ChannelWeights& weights);
  void showActivations();
  void showRanges(const Calibration* calibration);
  void linkChannelPlots();
  void choose(int channel);

  Document& document_;
  std::shared_ptr<const Conversion> conversion_;
  std::shared_ptr<const Calibration> measured_;
  QuantizedLayer layer_;

  SectionHeader* scaleHeader_;
  SectionHeader* zeroHeader_;
  SectionHeader* weightsHeader_;
  BarPlot* scales_;
  BarPlot* zeroPoints_;
  BarPlot* ranges_;
  BarPlot* weights_;
  ActivationPanel* input_;
  ActivationPanel* output_;
  ChannelTable* table_;
  QWidget* scaleSection_ = nullptr;
  QWidget* rangeSection_ = nullptr;
  QList<QWidget*> needChannels_;

  SerialLane channelsLane_;
  SerialLane weightsLane_;
};

}  // namespace lowerdeck
