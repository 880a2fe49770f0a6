#pragma once

#include <memory>

#include <optional>
#include "core/base/ids.h"
#include "core/samples/task_kind.h"
#include "ui/panels/layers/result_workspace.h"

class QTabWidget;

namespace lowerdeck {

class BarPlot;
class FigureRow;
class FindingsPanel;
class LayerList;
class LayerMaps;
class SampleList;
class SectionHeader;
class TextTable;
struct Comparison;
struct Evaluation;
struct LayerComparison;

// The samples and layers on the left, float against quantized in the centre, and the findings on
// the right.
class CompareWorkspace : public ResultWorkspace {
  Q_OBJECT

 public:
  explicit CompareWorkspace(Document& document, QWidget* parent = nullptr);

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  enum class Tab { Sample, Layers, Runs };

  void showTab(Tab tab);
  void openOutput(int row);
  void showEvaluation();
  void showPartial();
  void showFigures(const Comparison& comparison, bool isPartial);
  void showLayers(const Comparison& comparison);
  void showOutputs(const Comparison& comparison);
  void showLayer(NodeId node);  // None is the list's current one.
  LayerComparison currentLayer() const;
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
  FindingsPanel* findings_;
  QTabWidget* tabs_;
  std::optional<TaskKind> task_;  // Of the last evaluation. A new one opens the tab that suits it.
  NodeId unlisted_ = NodeId::None;  // On show for a finding: a CONCATENATION, say.
};

}  // namespace lowerdeck
