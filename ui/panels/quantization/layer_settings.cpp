#include "ui/panels/quantization/layer_settings.h"

#include <QEvent>
#include <QFormLayout>
#include <QPushButton>
#include <QStandardItemModel>

#include "core/quant/layers.h"
#include "ui/models/scheme_names.h"
#include "ui/state/document.h"
#include "ui/theme/labels.h"
#include "ui/theme/text.h"

namespace lowerdeck {
namespace {

// The box lists the values in the order of `choices`.
template <class Enum>
void showSetting(ChoiceBox<Enum>& box, Enum value, const std::vector<LayerChoice<Enum>>& choices) {
  const auto& entries = *static_cast<QStandardItemModel*>(box.model());
  QStringList refusals;
  for (int row = 0; row < std::ssize(choices); ++row) {
    const QString refusal = qText(choices[row].refusal);
    entries.item(row)->setEnabled(refusal.isEmpty());
    entries.item(row)->setToolTip(refusal.isEmpty() ? QString() : plainToolTip(refusal));
    if (!refusal.isEmpty()) refusals << box.itemText(row) + ": " + refusal;
  }
  const bool hasChoice = refusals.size() < box.count();
  const QString why = hasChoice ? refusals.join('\n') : qText(choices.front().refusal);
  box.setEnabled(hasChoice);
  box.setToolTip(why.isEmpty() ? QString() : plainToolTip(why));
  hasChoice ? box.setValue(value) : box.setCurrentIndex(-1);
}

// Weights that fit symmetric codes exactly get those, whatever the target's default is.
LayerChoices choicesInEffect(const Conversion& conversion, NodeId node) {
  LayerChoices choices = layerChoices(conversion.floatGraph, node, conversion.schemes);
  const Graph& graph = conversion.timeline.result();
  const Value* filters = storedFiltersOf(graph, graph.node(node));
  const auto isZero = [](int64_t zeroPoint) { return zeroPoint == 0; };
  if (filters && filters->type.quant &&
      std::ranges::all_of(filters->type.quant->zeroPoints, isZero)) {
    choices.scheme.symmetry = WeightSymmetry::Symmetric;
  }
  return choices;
}

// Empty if the node has settings.
QString whyNoSettings(const Conversion& conversion, NodeId id) {
  const Node* node = conversion.floatGraph.findNode(id);
  if (!node) return "The Quantize pass made this layer, so it has no settings of its own.";
  const bool cameQuantized = conversion.recipe.quantize == Precision::Float ||
                             conversion.floatGraph.type(node->output()).quant;
  return cameQuantized ? "This layer came quantized, and keeps its types and scales." : "";
}

}  // namespace

template <class Enum>
ChoiceBox<Enum>* LayerSettings::addSetting(const QString& name, const NamedValues<Enum>& names,
                                           std::optional<Enum> LayerOverride::* setting) {
  auto* box = new ChoiceBox<Enum>(name, names);
  box->setPlaceholderText("–");
  box->setFixedWidth(170);
  box->installEventFilter(this);
  auto* label = new PlainLabel(name);
  label->setMinimumHeight(theme::kRowHeight);
  auto* right = new QHBoxLayout;
  right->addStretch();
  right->addWidget(box);
  form_->addRow(label, right);
  connect(box, &QComboBox::activated, this, [this, box, setting] {
    edit([&](LayerOverride& layer) {
      layer.*setting = box->value();
      if constexpr (std::is_same_v<Enum, RangeMethod>) layer.limits.reset();
    });
  });
  return box;
}

LayerSettings::LayerSettings(Document& document, QWidget* parent)
    : QWidget(parent),
      document_(document),
      controls_(new QWidget),
      form_(new QFormLayout(controls_)),
      remark_(new PlainLabel({}, theme::bodyFont(), theme::kMuted)),
      weights_(addSetting("Weights", namedWeightTypes(), &LayerOverride::weights)),
      activations_(addSetting("Activations", namedActivationTypes(), &LayerOverride::activations)),
      scales_(addSetting("Scales", namedWeightScales(), &LayerOverride::scales)),
      symmetry_(addSetting("Symmetry", namedSymmetries(), &LayerOverride::symmetry)),
      ranges_(addSetting("Range from", namedRangeMethods(), &LayerOverride::ranges)),
      resetLayer_(new QPushButton("Reset layer")),
      resetAll_(new QPushButton("Reset all layers")),
      lane_(document.jobs()) {
  form_->setContentsMargins({});
  form_->setVerticalSpacing(4);
  form_->setFieldGrowthPolicy(QFormLayout::AllNonFixedFieldsGrow);
  remark_->setWordWrap(true);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(theme::kMargin, 6, theme::kMargin, 2);
  column->addWidget(controls_);
  column->addWidget(remark_);
  addResetButtons();
}

// The wheel scrolls the panel, and never changes the setting that happens to be under it.
bool LayerSettings::eventFilter(QObject* /*watched*/, QEvent* event) {
  if (event->type() != QEvent::Wheel) return false;
  event->ignore();
  return true;
}

void LayerSettings::addResetButtons() {
  auto* row = new QHBoxLayout;
  row->addStretch();
  row->addWidget(resetLayer_);
  row->addWidget(resetAll_);
  static_cast<QBoxLayout*>(layout())->addLayout(row);
  connect(resetLayer_, &QPushButton::clicked, this,
          [this] { edit([](LayerOverride& layer) { layer = {}; }); });
  connect(resetAll_, &QPushButton::clicked, this, [this] {
    Recipe recipe = document_.recipe();
    recipe.quantization.layers.clear();
    document_.setRecipe(recipe);
  });
}

void LayerSettings::showLayer(NodeId node) {
  const std::shared_ptr<const Conversion> conversion = document_.conversion();
  const QString why = whyNoSettings(*conversion, node);
  node_ = node;
  key_ = why.isEmpty() ? conversion->floatGraph.node(node).name : std::string();
  const auto& overrides = conversion->recipe.quantization.layers;
  resetLayer_->setVisible(overrides.contains(key_));
  resetAll_->setVisible(!overrides.empty());
  showRemark(why);
  if (!why.isEmpty()) {
    lane_.drop();
    emit takesLimits(false);
    return;
  }
  lane_.start([conversion, node](
                  const Task&) { return Result<LayerChoices>(choicesInEffect(*conversion, node)); },
              [this](const Result<LayerChoices>& choices) {
                choices ? showChoices(*choices) : showRemark(qText(choices.error().message));
                emit takesLimits(choices && choices->rangeRefusal.empty());
              });
}

void LayerSettings::showRemark(const QString& remark) {
  remark_->setText(remark);
  remark_->setVisible(!remark.isEmpty());
  controls_->setVisible(remark.isEmpty());
}

void LayerSettings::showChoices(const LayerChoices& choices) {
  showSetting(*weights_, choices.scheme.weights, choices.weights);
  showSetting(*activations_, choices.scheme.activations, choices.activations);
  showSetting(*scales_, choices.scheme.scales, choices.scales);
  showSetting(*symmetry_, choices.scheme.symmetry, choices.symmetry);

  std::vector<LayerChoice<RangeMethod>> methods;
  for (const auto& [name, method] : namedRangeMethods())
    methods.push_back({method, choices.rangeRefusal});
  showSetting(*ranges_, choices.scheme.ranges, methods);
  const bool byHand = choices.scheme.limits && choices.rangeRefusal.empty();
  ranges_->setPlaceholderText(byHand ? "your limits" : "–");
  if (byHand) ranges_->setCurrentIndex(-1);
}

void LayerSettings::setLimits(RealRange limits) {
  edit([limits](LayerOverride& layer) { layer.limits = limits; });
}

void LayerSettings::edit(const std::function<void(LayerOverride&)>& change) {
  if (key_.empty()) return;
  Recipe recipe = document_.recipe();
  auto& overrides = recipe.quantization.layers;
  change(overrides[key_]);
  if (overrides[key_] == LayerOverride()) overrides.erase(key_);
  // So that this layer is still the one on show afterwards.
  document_.select(node_);
  document_.setRecipe(recipe);
}

}  // namespace lowerdeck
