#pragma once

#include "ui/panels/layers/result_workspace.h"
#include "ui/panels/quantization/layer_facts.h"
#include "ui/state/job_runner.h"

namespace lowerdeck {

class ChannelPanel;
class LayerList;
class LayerSettings;

// The quantized layers on the left, one layer's channels in the centre, and sizes on the right.
class QuantizationWorkspace : public ResultWorkspace {
  Q_OBJECT

 public:
  explicit QuantizationWorkspace(Document& document, QWidget* parent = nullptr);

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  void loadModel();
  void measureActivations();
  void askVela();
  void listLayers();
  void showCurrentLayer();
  void updatePage();

  LayerList* layers_;
  ChannelPanel* channels_;
  LayerSettings* settings_;
  LayerFacts* facts_;
  QuantizedModel model_;
  bool stale_ = true;
  QString error_;
  bool isMeasured_ = false;
  JobRunner::Lane lane_;
  JobRunner::Lane measureLane_;
  JobRunner::Lane velaLane_;
};

}  // namespace lowerdeck
