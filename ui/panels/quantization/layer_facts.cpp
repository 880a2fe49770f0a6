#include "ui/panels/quantization/layer_facts.h"

#include <QBoxLayout>
#include <ranges>

#include "core/base/text.h"
#include "core/project/footprint.h"
#include "ui/plots/bar_plot.h"
#include "ui/theme/section_header.h"
#include "ui/theme/text.h"
#include "ui/theme/text_table.h"

namespace lowerdeck {
namespace {

void addWeightRows(TextTable& table, const QuantizedLayer& layer) {
  table.addRow({"Weights", qText(bytesText(layer.weightBytes) + " (float " +
                                 bytesText(layer.floatWeightBytes) + ')')});
}

void addScaleRow(TextTable& table, const QString& name, const TensorScale& tensor) {
  if (!tensor.isQuantized()) {
    table.addRow({name, "float", "–"});
    return;
  }
  table.addRow({name, numberText(tensor.scale), integerText(tensor.zeroPoint)});
}

std::vector<std::pair<QString, size_t>> kernelChoices() {
  std::vector<std::pair<QString, size_t>> choices;
  choices.reserve(kBoardKernels.size());
  for (const BoardKernelsInfo& build : kBoardKernels)
    choices.emplace_back(qText(build.title), choices.size());
  return choices;
}

}  // namespace

LayerFacts::LayerFacts(QWidget* settings, QWidget* parent)
    : QScrollArea(parent),
      layerHeader_(new SectionHeader("This layer")),
      scales_(new TextTable({"", "scale", "zero point"}, TextTable::Height::FitRows)),
      layer_(new TextTable({"", ""}, TextTable::Height::FitRows)),
      modelHeader_(new SectionHeader("Whole model")),
      model_(new TextTable({"", ""}, TextTable::Height::FitRows)),
      work_(new BarPlot),
      microHeader_(new SectionHeader("On TFLite Micro")),
      kernels_(new ChoiceBox<size_t>("Kernels", kernelChoices())),
      micro_(new TextTable({"", ""}, TextTable::Height::FitRows)),
      memory_(new BarPlot),
      peak_(new TextTable({"alive at the peak", "size"}, TextTable::Height::FitRows)),
      npuHeader_(new SectionHeader("On the NPU, by Vela")),
      npu_(new TextTable({"", ""}, TextTable::Height::FitRows)) {
  peak_->setAccessibleName("Tensors at the peak");
  npu_->setAccessibleName("Vela's figures");
  showNpu({});
  scales_->setAccessibleName("Scales of the layer");
  model_->setAccessibleName("Size of the model");
  work_->setAccessibleName("Multiply-adds per layer");
  micro_->setAccessibleName("Arena");
  memory_->setAccessibleName("Live bytes per operator");
  for (BarPlot* plot : {work_, memory_}) plot->setFixedHeight(140);
  QWidget* kernelsRow = stackOf({kernels_});
  kernelsRow->setContentsMargins(12, 4, 12, 4);
  QWidget* content = stackOf({layerHeader_, settings, scales_, layer_, modelHeader_, model_,
                              npuHeader_, npu_, microHeader_, kernelsRow, micro_, memory_, peak_,
                              new SectionHeader("Multiply-adds per layer"), work_});
  static_cast<QBoxLayout*>(content->layout())->addStretch(1);
  setWidget(content);
  setWidgetResizable(true);
  setMinimumWidth(300);  // Or the settings would be cut off.
  setFrameShape(NoFrame);
  setFocusPolicy(Qt::NoFocus);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  connect(kernels_, &QComboBox::currentIndexChanged, this, &LayerFacts::showArena);
  connect(work_, &BarPlot::clicked, this,
          [this](int index) { emit layerChosen(layerNodes_[index]); });
  connect(memory_, &BarPlot::clicked, this,
          [this](int index) { emit layerChosen(operatorNodes_[index]); });
}

void LayerFacts::showModel(const QuantizedModel& model) {
  BarData work{.caption = "layer"};
  QStringList descriptions;
  QuantizedLayer total;
  layerNodes_.clear();
  for (const QuantizedLayer& layer : model.layers) {
    total.multiplyAdds += layer.multiplyAdds;
    total.weightBytes += layer.weightBytes;
    total.floatWeightBytes += layer.floatWeightBytes;
    work.bars.push_back(static_cast<double>(layer.multiplyAdds));
    layerNodes_.push_back(layer.node);
    work.names << qText(layer.name);
    descriptions << qText(layer.name) + '\n' + magnitudeText(work.bars.back()) + " multiply-adds";
  }
  work.hoverText = [descriptions](int index) { return descriptions[index]; };
  work_->setData(std::move(work));

  modelHeader_->setNote(qText(countText(std::ssize(model.layers), "layer")));
  model_->clear();
  if (model.fileBytes) model_->addRow({"Flash (the file)", qText(bytesText(*model.fileBytes))});
  addWeightRows(*model_, total);
  model_->addRow({"Multiply-adds", magnitudeText(static_cast<double>(total.multiplyAdds))});
  arenas_ = model.arenas;
  graph_ = model.graph;
  showArena();
}

void LayerFacts::showArena() {
  const bool runs = !arenas_.empty();
  microHeader_->setNote(runs ? "✓ runs" : "does not run");
  microHeader_->setToolTip(runs ? "" : "Choose it as the target to see what blocks it.");
  for (QWidget* part :
       std::initializer_list<QWidget*>{kernels_->parentWidget(), micro_, memory_, peak_})
    part->setVisible(runs);
  operatorNodes_.clear();
  if (!runs) return memory_->setData({});

  const ArenaEstimate& arena = arenas_[kernels_->value()];
  micro_->clear();
  micro_->addRow({"Arena, estimated", qText(bytesText(arena.totalBytes()))});
  BarData data{.caption = "live bytes per operator"};
  for (const ArenaMoment& moment : arena.moments) {
    data.bars.push_back(static_cast<double>(moment.liveBytes));
    data.names << qText(graph_.node(moment.node).name);
    operatorNodes_.push_back(moment.node);
  }
  data.hoverText = [names = data.names, moments = arena.moments](int index) {
    return names[index] + '\n' + qText(bytesText(moments[index].liveBytes)) + " alive";
  };
  memory_->setData(std::move(data));

  constexpr size_t kMostRows = 8;
  peak_->clear();
  for (const ArenaTensor& tensor : arena.atPeak | std::views::take(kMostRows)) {
    const QString name = qText(nameInArena(graph_, tensor));
    peak_->addRow({name, qText(bytesText(tensor.bytes))})->setToolTip(0, plainToolTip(name));
  }
}

void LayerFacts::showNpu(const QString& note, const std::vector<Property>& facts) {
  npuHeader_->setVisible(!note.isEmpty());
  npuHeader_->setNote(note);
  npu_->setVisible(!facts.empty());
  npu_->clear();
  for (const auto& [name, text] : facts) npu_->addRow({qText(name), qText(text)});
}

void LayerFacts::showLayer(const QuantizedLayer& layer, int index) {
  work_->setHighlighted(index);
  memory_->setHighlighted(
      static_cast<int>(std::ranges::find(operatorNodes_, layer.node) - operatorNodes_.begin()));
  layerHeader_->setNote(qText(layer.title));

  scales_->clear();
  for (size_t i = 0; i < layer.inputs.size(); ++i) {
    const QString name = layer.inputs.size() > 1 ? QString("input %1").arg(i + 1) : "input";
    addScaleRow(*scales_, name, layer.inputs[i]);
  }
  addScaleRow(*scales_, "output", layer.output);

  layer_->clear();
  if (layer.output.isQuantized()) {
    layer_->addRow(
        {"Output range", numberText(layer.output.low) + " … " + numberText(layer.output.high)});
  }
  if (layer.weightBytes > 0) addWeightRows(*layer_, layer);
  if (layer.multiplyAdds > 0) {
    layer_->addRow({"Multiply-adds", magnitudeText(static_cast<double>(layer.multiplyAdds))});
  }
}

}  // namespace lowerdeck
