#pragma once

#include <QScrollArea>
#include <vector>

#include "core/quant/layers.h"

namespace lowerdeck {

class BarPlot;
class SectionHeader;
class TextTable;

// What the Quantization workspace shows of the whole model.
struct QuantizedModel {
  std::vector<QuantizedLayer> layers;
  std::optional<int64_t> fileBytes;  // As a .tflite, if it can be one.
  int64_t calibrationSamples = 0;
};

// The scales of one layer's inputs and output, and the size and work of the model.
class LayerFacts : public QScrollArea {
  Q_OBJECT

 public:
  explicit LayerFacts(QWidget* parent = nullptr);

  void showModel(const QuantizedModel& model);
  void showLayer(const QuantizedLayer& layer, int index);

 signals:
  void layerChosen(int index);

 private:
  SectionHeader* layerHeader_;
  TextTable* scales_;
  TextTable* layer_;
  SectionHeader* modelHeader_;
  TextTable* model_;
  BarPlot* work_;
};

}  // namespace lowerdeck
