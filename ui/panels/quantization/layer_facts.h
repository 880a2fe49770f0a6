#pragma once

#include <QScrollArea>
#include <vector>

#include "core/backend/arena.h"
#include "core/quant/layers.h"
#include "ui/theme/choice_box.h"

namespace lowerdeck {

class BarPlot;
class SectionHeader;
class TextTable;

// What the Quantization workspace shows of the whole model.
struct QuantizedModel {
  std::vector<QuantizedLayer> layers;
  std::optional<int64_t> fileBytes;   // As a .tflite, if it can be one.
  std::vector<ArenaEstimate> arenas;  // For each of kBoardKernels, if TFLite Micro runs it.
  Graph graph;
};

// One layer's settings and scales, and the size, work and memory of the model.
class LayerFacts : public QScrollArea {
  Q_OBJECT

 public:
  explicit LayerFacts(QWidget* settings, QWidget* parent = nullptr);

  void showModel(const QuantizedModel& model);
  // An empty note hides the section.
  void showNpu(const QString& note, const std::vector<Property>& facts = {});
  void showLayer(const QuantizedLayer& layer, int index);

 signals:
  void layerChosen(lowerdeck::NodeId node);

 private:
  void showArena();

  SectionHeader* layerHeader_;
  TextTable* scales_;
  TextTable* layer_;
  SectionHeader* modelHeader_;
  TextTable* model_;
  BarPlot* work_;
  SectionHeader* microHeader_;
  ChoiceBox<size_t>* kernels_;
  TextTable* micro_;
  BarPlot* memory_;
  TextTable* peak_;
  SectionHeader* npuHeader_;
  TextTable* npu_;
  std::vector<ArenaEstimate> arenas_;
  Graph graph_;
  std::vector<NodeId> layerNodes_;     // For each bar of work_.
  std::vector<NodeId> operatorNodes_;  // For each bar of memory_.
};

}  // namespace lowerdeck
