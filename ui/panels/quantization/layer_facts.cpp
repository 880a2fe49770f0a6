#include "ui/panels/quantization/layer_facts.h"

#include <QLayout>

#include "core/base/text.h"
#include "ui/plots/bar_plot.h"
#include "ui/theme/section_header.h"
#include "ui/theme/text.h"
#include "ui/theme/text_table.h"

namespace lowerdeck {
namespace {

void addWeightRows(TextTable& table, const QuantizedLayer& layer) {
  table.addRow({"Weights", qText(bytesText(layer.weightBytes))});
  table.addRow({"Weights as float", qText(bytesText(layer.floatWeightBytes))});
}

void addScaleRow(TextTable& table, const QString& name, const TensorScale& tensor) {
  table.addRow({name, numberText(tensor.scale), integerText(tensor.zeroPoint)});
}

}  // namespace

LayerFacts::LayerFacts(QWidget* parent)
    : QScrollArea(parent),
      layerHeader_(new SectionHeader("This layer")),
      scales_(new TextTable({"", "scale", "zero point"}, TextTable::Height::FitRows)),
      layer_(new TextTable({"", ""}, TextTable::Height::FitRows)),
      modelHeader_(new SectionHeader("Whole model")),
      model_(new TextTable({"", ""}, TextTable::Height::FitRows)),
      work_(new BarPlot) {
  scales_->setAccessibleName("Scales of the layer");
  model_->setAccessibleName("Size of the model");
  work_->setAccessibleName("Multiply-adds per layer");
  work_->setFixedHeight(180);
  QWidget* content = stackOf({layerHeader_, scales_, layer_, modelHeader_, model_, work_});
  content->layout()->setAlignment(Qt::AlignTop);
  setWidget(content);
  setWidgetResizable(true);
  setFrameShape(NoFrame);
  setFocusPolicy(Qt::NoFocus);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  connect(work_, &BarPlot::clicked, this, &LayerFacts::layerChosen);
}

void LayerFacts::showModel(const QuantizedModel& model) {
  BarData work{.caption = "multiply-adds per layer"};
  QStringList descriptions;
  QuantizedLayer total;
  for (const QuantizedLayer& layer : model.layers) {
    total.multiplyAdds += layer.multiplyAdds;
    total.weightBytes += layer.weightBytes;
    total.floatWeightBytes += layer.floatWeightBytes;
    work.bars.push_back(static_cast<double>(layer.multiplyAdds));
    descriptions << qText(layer.name) + '\n' + magnitudeText(work.bars.back()) + " multiply-adds";
  }
  work.hoverText = [descriptions](int index) { return descriptions[index]; };
  work_->setData(std::move(work));

  modelHeader_->setNote(qText(countText(std::ssize(model.layers), "quantized layer")));
  model_->clear();
  if (model.fileBytes) model_->addRow({".tflite file", qText(bytesText(*model.fileBytes))});
  addWeightRows(*model_, total);
  model_->addRow({"Multiply-adds", magnitudeText(static_cast<double>(total.multiplyAdds))});
  if (model.calibrationSamples > 0) {
    model_->addRow({"Calibrated on", qText(countText(model.calibrationSamples, "sample"))});
  }
}

void LayerFacts::showLayer(const QuantizedLayer& layer, int index) {
  work_->setHighlighted(index);
  layerHeader_->setNote(qText(layer.title));

  scales_->clear();
  for (size_t i = 0; i < layer.inputs.size(); ++i) {
    const QString name = layer.inputs.size() > 1 ? QString("input %1").arg(i + 1) : "input";
    addScaleRow(*scales_, name, layer.inputs[i]);
  }
  addScaleRow(*scales_, "output", layer.output);

  layer_->clear();
  layer_->addRow(
      {"Output range", numberText(layer.output.low) + " … " + numberText(layer.output.high)});
  if (layer.channels > 0) layer_->addRow({"Channels", integerText(layer.channels)});
  if (layer.weightBytes > 0) addWeightRows(*layer_, layer);
  if (layer.multiplyAdds > 0) {
    layer_->addRow({"Multiply-adds", magnitudeText(static_cast<double>(layer.multiplyAdds))});
  }
}

}  // namespace lowerdeck
