#pragma once

#include <QWidget>
#include <memory>

#include "core/project/evaluation.h"
#include "core/tensor/statistics.h"
#include "ui/state/job_runner.h"

class QSpinBox;
class QStackedWidget;

namespace lowerdeck {

class BarPlot;
class Document;
class EmptyState;
class MapPlot;
class SectionHeader;

// One layer's output for one sample: float, converted and their difference, a channel at a time.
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
  };

  void showChannelErrors();
  void showCurrentChannel();
  void choose(int channel);

  Document& document_;
  Loaded loaded_;
  SectionHeader* header_;
  QSpinBox* channel_;
  QStackedWidget* pages_;
  EmptyState* message_;
  MapPlot* reference_;
  MapPlot* converted_;
  MapPlot* difference_;
  BarPlot* channelErrors_;
  JobRunner::Lane lane_;
};

}  // namespace lowerdeck
