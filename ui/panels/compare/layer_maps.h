#pragma once

#include <QWidget>
#include <memory>

#include "core/project/evaluation.h"
#include "core/tensor/statistics.h"
#include "ui/panels/compare/serial_lane.h"

class QSpinBox;
class QStackedWidget;

namespace lowerdeck {

class ArithmeticPanel;
class BarPlot;
class Document;
class EmptyState;
class MapPlot;
class PlainLabel;
class SectionHeader;

// One layer's output for one sample: float, converted and their difference, a channel at a time.
// A click on a value shows its arithmetic.
class LayerMaps : public QWidget {
  Q_OBJECT

 public:
  explicit LayerMaps(Document& document, QWidget* parent = nullptr);

  // A layer and a sample of the document's evaluation.
  void showLayer(const LayerComparison& layer, int64_t sample);
  void showMessage(const QString& message);

 private:
  struct Loaded {
    NodeId node = NodeId::None;
    QString name;
    QString sampleName;
    LayerTensors tensors;
    std::vector<Difference> channels;
    int64_t sample = 0;
    bool traceable = false;
    QString axis;  // "channel"
  };

  void showChannelErrors();
  void showCurrentChannel();
  void showCaptions();
  void traceCell(int cell);
  void choose(int channel);

  Document& document_;
  Loaded loaded_;
  SectionHeader* header_;
  PlainLabel* hint_;
  QSpinBox* channel_;
  QStackedWidget* pages_;
  EmptyState* message_;
  MapPlot* reference_;
  MapPlot* converted_;
  MapPlot* difference_;
  SectionHeader* errorsHeader_;
  BarPlot* channelErrors_;
  ArithmeticPanel* arithmetic_;
  QStackedWidget* details_;  // The error per channel, or the arithmetic.
  int cell_ = -1;            // Whose arithmetic is on show.
  SerialLane lane_;
  SerialLane traceLane_;
};

}  // namespace lowerdeck
