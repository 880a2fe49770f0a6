#include "ui/panels/compare/compare_workspace.h"

#include <QBoxLayout>
#include <QSplitter>

#include <QTabWidget>
#include "core/base/text.h"
#include "ui/models/scheme_names.h"
#include "ui/panels/compare/advice/findings_panel.h"
#include "ui/panels/compare/figure_row.h"
#include "ui/panels/compare/layer_maps.h"
#include "ui/panels/compare/runs_panel.h"
#include "ui/panels/compare/sample_list.h"
#include "ui/panels/compare/task/task_panel.h"
#include "ui/panels/layers/layer_list.h"
#include "ui/plots/bar_plot.h"
#include "ui/state/document.h"
#include "ui/theme/section_header.h"
#include "ui/theme/text.h"
#include "ui/theme/text_table.h"
#include "ui/theme/theme.h"

namespace lowerdeck {

CompareWorkspace::CompareWorkspace(Document& document, QWidget* parent)
    : ResultWorkspace(document, parent),
      samples_(new SampleList(document)),
      figures_(new FigureRow),
      errors_(new BarPlot),
      maps_(new LayerMaps(document)),
      layers_(new LayerList(document, LayerList::Order::WorstFirst)),
      outputsHeader_(new SectionHeader("Outputs")),
      outputs_(new TextTable({"", "largest diff.", "SQNR"}, TextTable::Height::Scroll)),
      findings_(new FindingsPanel(document)),
      tabs_(new QTabWidget) {
  errors_->setAccessibleName("Error per layer");
  outputs_->setAccessibleName("Outputs");
  auto* errorsHeader =
      new SectionHeader("Error per layer", "bars: made in this layer · line: accumulated");
  outputs_->setCursor(Qt::PointingHandCursor);
  QWidget* layers = stackOf({errorsHeader, errors_, maps_});
  auto* layout = static_cast<QBoxLayout*>(layers->layout());
  layout->setStretchFactor(errors_, 2);
  layout->setStretchFactor(maps_, 7);
  tabs_->setAccessibleName("Views of the comparison");
  tabs_->addTab(new TaskPanel(document), "Sample");
  tabs_->addTab(layers, "Layers");
  tabs_->addTab(new RunsPanel(document), "Runs");
  showTab(Tab::Layers);
  auto* left = new QSplitter(Qt::Vertical);
  left->setHandleWidth(1);
  left->setChildrenCollapsible(false);
  left->addWidget(samples_);
  left->addWidget(stackOf({outputsHeader_, outputs_, layers_}));
  left->setSizes({height(), height()});
  addWidget(columnsOf(left, stackOf({figures_, tabs_}), findings_));
  setFocusProxy(samples_);

  connect(&document, &Document::conversionChanged, this, &CompareWorkspace::showEvaluation);
  connect(&document, &Document::evaluationChanged, this, &CompareWorkspace::showEvaluation);
  connect(&document, &Document::partialComparisonChanged, this, &CompareWorkspace::showPartial);
  connect(&document, &Document::activityChanged, this, &CompareWorkspace::updatePage);
  connect(layers_, &LayerList::currentChanged, this, [this] { showLayer(NodeId::None); });
  connect(findings_, &FindingsPanel::layerShown, this, [this](NodeId node) {
    showTab(Tab::Layers);
    showLayer(node);
  });
  connect(layers_, &LayerList::clicked, this, [this] { showTab(Tab::Layers); });
  connect(&document, &Document::selectionChanged, this, [this] {
    if (unlisted_ != NodeId::None) showLayer(NodeId::None);
  });
  connect(&document, &Document::sampleChanged, this, &CompareWorkspace::showCurrentLayer);
  connect(tabs_, &QTabWidget::currentChanged, this, &CompareWorkspace::showCurrentLayer);
  connect(samples_, &SampleList::clicked, this, [this] {
    if (tabs_->currentIndex() == static_cast<int>(Tab::Runs)) showTab(Tab::Sample);
  });
  const auto open = [this](QTreeWidgetItem* row) {
    openOutput(outputs_->indexOfTopLevelItem(row));
  };
  connect(outputs_, &QTreeWidget::itemClicked, this, open);
  connect(outputs_, &QTreeWidget::itemActivated, this, open);
  connect(errors_, &BarPlot::clicked, this, [this](int index) {
    if (evaluation_) this->document().select(evaluation_->comparison.layers[index].node);
  });
  updatePage();
}

// The maps need a run of the model, which is not worth it while nobody looks.
void CompareWorkspace::showEvent(QShowEvent* /*event*/) { showCurrentLayer(); }

void CompareWorkspace::showTab(Tab tab) { tabs_->setCurrentIndex(static_cast<int>(tab)); }

void CompareWorkspace::openOutput(int row) {
  if (!evaluation_) return;
  const OutputComparison output = evaluation_->comparison.outputsAndParts().at(row);
  document().chooseSample(output.worstSample);
  if (output.node == NodeId::None) return;
  document().select(output.node);
  showTab(Tab::Layers);
  showLayer(output.node);
}

void CompareWorkspace::showEvaluation() {
  evaluation_ = document().evaluation();
  unlisted_ = NodeId::None;
  maps_->showMessage(evaluation_ ? "Running the layer…" : "Comparing…");
  if (!evaluation_) {
    figures_->showPending();
    showLayers({});
    return updatePage();
  }
  const Comparison& comparison = evaluation_->comparison;
  if (std::exchange(task_, comparison.task.kind) != comparison.task.kind)
    showTab(task_.value_or(TaskKind::Classify) == TaskKind::Classify ? Tab::Layers : Tab::Sample);
  showFigures(comparison, /*isPartial=*/false);
}

void CompareWorkspace::showPartial() {
  if (const auto partial = document().partialComparison())
    showFigures(*partial, /*isPartial=*/true);
}

void CompareWorkspace::showFigures(const Comparison& comparison, bool isPartial) {
  const Precision precision = document().conversion()->recipe.quantize;
  const QString unnamed = comparison.againstDequantized ? "Quantized" : "Converted";
  figures_->showComparison(
      comparison, precision == Precision::Float ? unnamed : precisionName(precision), isPartial);
  outputsHeader_->setNote(isPartial ? "first " + qText(countText(comparison.sampleCount, "sample"))
                          : comparison.againstDequantized ? "against the dequantized model"
                                                          : "against the source model");
  updatePage();
  showOutputs(comparison);
  showLayers(comparison);
}

void CompareWorkspace::showLayers(const Comparison& comparison) {
  BarData data{.axis = ValueAxis::Decibels, .caption = "layer"};
  if (document().partialComparison()) data.caption += ", on the first samples";
  data.headings = {"SQNR of the layer alone, dB", "accumulated SQNR, dB"};
  std::vector<LayerRow> rows;
  for (const LayerComparison& layer : comparison.layers) {
    data.bars.push_back(layer.localSqnrDb);
    data.line.push_back(layer.accumulatedSqnrDb);
    data.names << qText(layer.name);
    rows.push_back({layer.node, qText(layer.name), qText(layer.title), layer.localSqnrDb});
  }
  data.hoverText = [layers = comparison.layers](int index) {
    const LayerComparison& layer = layers[index];
    return QString("%1 · %2\nalone %3 · accumulated %4")
        .arg(qText(layer.name), qText(layer.title), decibelText(layer.localSqnrDb),
             decibelText(layer.accumulatedSqnrDb));
  };
  const auto worst = static_cast<int>(std::ranges::min_element(data.bars) - data.bars.begin());
  errors_->setData(std::move(data));
  layers_->setLayers(std::move(rows), worst);
}

void CompareWorkspace::showOutputs(const Comparison& comparison) {
  constexpr int kMostRows = 6;
  outputs_->clear();
  for (const OutputComparison& output : comparison.outputsAndParts()) {
    outputs_->addRow(
        {qText(output.name), numberText(output.largestDifference, 3), decibelText(output.sqnrDb)});
  }
  outputs_->setFixedHeight((std::min(outputs_->topLevelItemCount(), kMostRows) + 1) *
                               theme::kRowHeight +
                           theme::kMargin / 2);
}

void CompareWorkspace::showLayer(NodeId node) {
  const bool isListed = evaluation_ && std::ranges::count(evaluation_->comparison.layers, node,
                                                          &LayerComparison::node) > 0;
  unlisted_ = isListed ? NodeId::None : node;
  showCurrentLayer();
}

LayerComparison CompareWorkspace::currentLayer() const {
  if (unlisted_ != NodeId::None)
    return {unlisted_, document().timeline().result().node(unlisted_).name};
  return evaluation_ && layers_->current() >= 0 ? evaluation_->comparison.layers[layers_->current()]
                                                : LayerComparison();
}

void CompareWorkspace::showCurrentLayer() {
  errors_->setHighlighted(unlisted_ == NodeId::None ? layers_->current() : -1);
  findings_->setLayer(currentLayer().node);
  if (!maps_->isVisible() || !evaluation_) return;
  const bool differs =
      document().conversion()->isQuantized() || evaluation_->comparison.againstDequantized;
  if (layers_->current() < 0 || !differs) {
    return maps_->showMessage(
        "Choose another precision to see each layer's float, quantized and difference maps.");
  }
  maps_->showLayer(currentLayer(), document().sample());
}

void CompareWorkspace::updatePage() {
  if (evaluation_ || document().partialComparison()) return showContent();
  // What the last recipe gave stays on show until the next has been compared.
  if (hasContent() && !document().runs().empty() &&
      (document().isComparing() || document().isConverting()))
    return;
  if (document().isComparing())
    return showHint({"Running the samples through the float and the converted model…"});
  if (document().problem())
    return showHint({"The comparison did not finish. The message above says why, and what to do."});
  showHint({"Choose samples to compare the converted model with the source, layer by layer.",
            Remedy::Samples});
}

}  // namespace lowerdeck
