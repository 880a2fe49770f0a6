#include "ui/panels/quantization/quantization_workspace.h"

#include "core/backends/backends.h"
#include "core/project/footprint.h"
#include "core/project/vela.h"
#include "ui/panels/layers/layer_list.h"
#include "ui/panels/quantization/activation_panel.h"
#include "ui/panels/quantization/channel_panel.h"
#include "ui/panels/quantization/layer_settings.h"
#include "ui/state/document.h"
#include "ui/theme/section_header.h"
#include "ui/theme/text.h"

namespace lowerdeck {
namespace {

// Those that the user has made float are listed too, or there would be no way back.
std::vector<QuantizedLayer> listedLayers(const Conversion& conversion) {
  const Graph& graph = conversion.timeline.result();
  const std::vector<QuantizedLayer> quantized = quantizedLayers(graph);
  std::vector<QuantizedLayer> layers;
  auto next = quantized.begin();
  for (const Node* node : graph.executionOrder()) {
    if (next != quantized.end() && next->node == node->id) {
      layers.push_back(*next++);
    } else if (conversion.isQuantized() && conversion.schemes.overrides.contains(node->id)) {
      const ValueId floatValue = conversion.floatGraph.node(node->id).output();
      layers.push_back({.node = node->id,
                        .name = node->name,
                        .title = graph.describe(*node).title,
                        .output = {node->output(), floatValue, ElementType::Float32}});
    }
  }
  return layers;
}

QuantizedModel describeQuantized(const Conversion& conversion) {
  QuantizedModel model{listedLayers(conversion)};
  // A graph as it was read has no export yet.
  if (model.layers.empty() || conversion.timeline.passes().empty()) return model;
  const Result<Footprint> footprint = footprintOf(conversion);
  if (!footprint) return model;
  model.fileBytes = footprint->flashBytes;
  if (!footprint->arena) return model;
  model.graph = conversion.timeline.result();
  for (const BoardKernelsInfo& build : kBoardKernels)
    model.arenas.push_back(backendOf(model.graph).estimateArena(model.graph, build.kernels));
  return model;
}

}  // namespace

QuantizationWorkspace::QuantizationWorkspace(Document& document, QWidget* parent)
    : ResultWorkspace(document, parent),
      layers_(new LayerList(document, LayerList::Order::Execution)),
      channels_(new ChannelPanel(document)),
      settings_(new LayerSettings(document)),
      facts_(new LayerFacts(settings_)),
      lane_(document.jobs()),
      measureLane_(document.jobs(), "Measuring the activations"),
      velaLane_(document.jobs(), "Compiling with Vela") {
  addWidget(columnsOf(layers_, channels_, facts_));
  setFocusProxy(layers_);
  connect(&document, &Document::conversionChanged, this, [this] {
    lane_.drop();
    measureLane_.drop();
    velaLane_.drop();
    facts_->showNpu({});
    isMeasured_ = false;
    model_ = {};
    stale_ = true;
    channels_->clear();
    listLayers();
    loadModel();
  });
  connect(&document, &Document::evaluationChanged, this, &QuantizationWorkspace::listLayers);
  connect(&document, &Document::evaluationChanged, this,
          &QuantizationWorkspace::measureActivations);
  connect(&document, &Document::activityChanged, this, &QuantizationWorkspace::updatePage);
  connect(layers_, &LayerList::currentChanged, this, &QuantizationWorkspace::showCurrentLayer);
  connect(facts_, &LayerFacts::layerChosen, &document, &Document::select);
  connect(settings_, &LayerSettings::takesLimits, &channels_->output(),
          &ActivationPanel::setLimitsMovable);
  connect(&channels_->output(), &ActivationPanel::limitsChosen, settings_,
          &LayerSettings::setLimits);
  updatePage();
}

// Nothing is computed for a workspace that nobody looks at.
void QuantizationWorkspace::showEvent(QShowEvent* /*event*/) {
  loadModel();
  measureActivations();
  showCurrentLayer();
}

void QuantizationWorkspace::measureActivations() {
  constexpr int64_t kEnoughSamples = 100;
  const std::shared_ptr<const Evaluation>& evaluation = document().evaluation();
  if (!isVisible() || !evaluation || !evaluation->comparison.againstDequantized ||
      document().conversion()->calibration || std::exchange(isMeasured_, true))
    return;
  measureLane_.start(
      [conversion = document().conversion(), samples = evaluation->samples](const Task& task) {
        return calibrate(comparedModels(*conversion).floatGraph, samples.spread(kEnoughSamples),
                         task);
      },
      [this](Result<Calibration> measured) {
        if (measured)
          channels_->setMeasured(std::make_shared<const Calibration>(std::move(*measured)));
      });
}

void QuantizationWorkspace::loadModel() {
  if (!stale_ || !isVisible() || !document().isOpen()) return;
  stale_ = false;
  lane_.start([conversion = document().conversion()](
                  const Task&) { return Result<QuantizedModel>(describeQuantized(*conversion)); },
              [this](const Result<QuantizedModel>& model) {
                model_ = model.value_or(QuantizedModel());
                error_ = model ? QString() : qText(model.error().message);
                facts_->showModel(model_);
                askVela();
                listLayers();
                updatePage();
              });
  updatePage();
}

void QuantizationWorkspace::askVela() {
  if (!model_.fileBytes || !document().recipe().passes.target->hasNpu) return;
  facts_->showNpu("compiling…");
  velaLane_.start([conversion = document().conversion()](
                      const Task& task) { return compileWithVela(*conversion, task); },
                  [this](const Result<std::optional<VelaFigures>>& figures) {
                    if (!figures) return facts_->showNpu("Vela failed");
                    if (!*figures) return facts_->showNpu("vela is not on the PATH");
                    facts_->showNpu(qText((*figures)->configuration), (*figures)->facts());
                  });
}

void QuantizationWorkspace::listLayers() {
  std::unordered_map<NodeId, std::optional<double>> errors;
  if (const auto& evaluation = document().evaluation()) {
    for (const LayerComparison& layer : evaluation->comparison.layers) {
      errors[layer.node] = layer.localSqnrDb;
    }
  }
  std::vector<LayerRow> rows;
  rows.reserve(model_.layers.size());
  for (const QuantizedLayer& layer : model_.layers) {
    rows.push_back({layer.node, qText(layer.name), qText(layer.title), errors[layer.node]});
  }
  const auto weighted =
      std::ranges::find_if(model_.layers, [](const auto& layer) { return layer.channels > 0; });
  layers_->setLayers(std::move(rows), weighted == model_.layers.end()
                                          ? 0
                                          : static_cast<int>(weighted - model_.layers.begin()));
}

void QuantizationWorkspace::showCurrentLayer() {
  const int index = layers_->current();
  if (index < 0 || !isVisible()) return;
  channels_->showLayer(model_.layers[index]);
  settings_->showLayer(model_.layers[index].node);
  facts_->showLayer(model_.layers[index], index);
}

void QuantizationWorkspace::updatePage() {
  if (!model_.layers.empty()) return showContent();
  // After a change of a setting the page stays, and with it the keyboard's focus.
  if (lane_.isRunning() && hasContent() && document().conversion()->isQuantized()) return;
  if (stale_ || lane_.isRunning()) return showHint({"Reading the layers…"});
  if (!error_.isEmpty()) return showHint({error_});
  if (document().recipe().quantize != Precision::Float) {
    return showHint(
        {"No layer of this model is quantized. The Quantize pass in the Steps workspace says "
         "why."});
  }
  showHint(
      {"This model is converted in float. Quantize it to see every layer's scales and zero points.",
       Remedy::Int8});
}

}  // namespace lowerdeck
