#pragma once

#include <memory>

#include "ui/panels/layers/result_workspace.h"

namespace lowerdeck {

class BarPlot;
class FigureRow;
class LayerList;
class LayerMaps;
class SampleList;
class SectionHeader;
class TextTable;
struct Comparison;
struct Evaluation;

// The samples on the left, float against quantized in the centre, and the worst layers on the
// right.
class CompareWorkspace : public ResultWorkspace {
  Q_OBJECT

 public:
  explicit CompareWorkspace(Document& document, QWidget* parent = nullptr);

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  void showEvaluation();
  void showLayers(const Comparison& comparison);
  void showOutputs(const Comparison& comparison);
  void showCurrentLayer();
  void updatePage();

  std::shared_ptr<const Evaluation> evaluation_;
  SampleList* samples_;
  FigureRow* figures_;
  BarPlot* errors_;
  LayerMaps* maps_;
  LayerList* layers_;
  SectionHeader* outputsHeader_;
  TextTable* outputs_;
};

}  // namespace lowerdeck
