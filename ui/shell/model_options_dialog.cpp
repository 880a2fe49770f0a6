#include "ui/shell/model_options_dialog.h"

#include <QLineEdit>
#include <QRegularExpression>

#include "core/base/text.h"
#include "core/rules/tidy/rules.h"
#include "ui/models/scheme_names.h"
#include "ui/state/document.h"
#include "ui/theme/text.h"

namespace lowerdeck {
namespace {

// Longer ones were made up by an exporter, and would hide the other dimensions.
constexpr int kLongestDimName = 15;

// "batch, 3, height, ?"
QString dimensionsText(const TensorType& type) {
  if (!type.ranked) return "shape unknown, such as 1, 3, 224, 224";
  QStringList dims;
  for (int64_t axis = 0; axis < type.rank(); ++axis) {
    const QString name = qText(type.dimName(axis));
    const QString freeName = name.isEmpty() || name.size() > kLongestDimName ? "?" : name;
    dims << (type.shape[axis] == kFreeDim ? freeName : QString::number(type.shape[axis]));
  }
  return dims.join(", ");
}

}  // namespace

ModelOptionsDialog::ModelOptionsDialog(Document& document, QWidget* parent)
    : RecipeDialog(document, "Model options", parent) {
  addHeading("Inputs");
  for (const Port& port : document.timeline().edited().inputs()) addInput(port);
  addDimensions();
  for (const auto& [group, heading] :
       {std::pair(ControlGroup::Ports, "Exported inputs and outputs"),
        std::pair(ControlGroup::Quantization,
                  "Quantization, for layers without settings of their own"),
        std::pair(ControlGroup::Conversion, "Conversion")}) {
    addHeading(heading);
    for (const RecipeOption& option : recipeOptions()) {
      const bool applies = option.name != "signature" ||
                           document.timeline().source().info().format == ModelFormat::Tflite;
      if (option.control.group == group && applies) addControl(option);
    }
  }
  setMinimumWidth(560);
}

void ModelOptionsDialog::addControl(const RecipeOption& option) {
  const QString label = qText(option.control.label);
  const std::string now = option.valueIn(document().recipe());
  if (option.words.empty()) {
    QLineEdit* field = addField(label, qText(now));
    field->setToolTip(qText(option.help));
    controls_.emplace_back(&option, [field] { return field->text().trimmed().toStdString(); });
    return;
  }
  const std::vector<std::string>& entries = option.control.entries;
  std::vector<std::string> words = option.words;
  if (entries.size() > words.size()) words.insert(words.begin(), "");
  NamedValues<std::string> choices;
  for (size_t i = 0; i < words.size(); ++i) choices.emplace_back(qText(entries.at(i)), words[i]);
  ChoiceBox<std::string>* box = addChoice(label, choices, now);
  box->setToolTip(qText(option.help));
  controls_.emplace_back(&option, [box] { return box->value(); });
}

void ModelOptionsDialog::addInput(const Port& port) {
  const PassOptions& options = document().recipe().passes;
  const TensorType& type = document().timeline().edited().type(port.value);
  const QString name = qText(port.name);
  const auto value = options.inputValues.find(port.name);
  const auto shape = options.inputShapes.find(port.name);

  if (value != options.inputValues.end() ||
      (type.hasStaticShape() && elementCount(type.shape) == 1)) {
    const QString text =
        value == options.inputValues.end() ? QString() : qText(fmt::format("{}", value->second));
    inputs_.push_back(
        {"input-value", port.name, addField(name, text, "a value makes it a constant")});
    return;
  }
  const QString text =
      shape == options.inputShapes.end() ? QString() : qText(listText(shape->second));
  QLineEdit* field = addField(name, text, dimensionsText(type));
  field->setToolTip(plainToolTip("In the source: " + field->placeholderText()));
  field->setEnabled(!type.hasStaticShape() || !text.isEmpty());
  inputs_.push_back({"input-shape", port.name, field});
}

void ModelOptionsDialog::addDimensions() {
  const Graph& model = document().timeline().edited();
  const std::map<std::string, int64_t>& given = document().recipe().passes.dims;
  std::map<std::string, bool> isBatch;
  for (const auto& [name, size] : given) isBatch[name] = false;
  for (const Port& port : model.inputs()) {
    for (int64_t axis = 0; axis < model.type(port.value).rank(); ++axis)
      isBatch[model.type(port.value).dimName(axis)] |= axis == 0;
  }
  isBatch.erase("");
  if (!isBatch.empty()) addHeading("Named dimensions");
  for (const auto& [name, batch] : isBatch) {
    const QString text = !given.contains(name)        ? ""
                         : given.at(name) == kFreeDim ? "free"
                                                      : QString::number(given.at(name));
    inputs_.push_back({"dim", name,
                       addField(qText(name), text,
                                batch ? "1; or type a size, or free" : "free; or type a size")});
  }
}

Result<Recipe> ModelOptionsDialog::readForm() const {
  Recipe recipe = document().recipe();
  recipe.passes.inputShapes.clear();
  recipe.passes.inputValues.clear();
  recipe.passes.dims.clear();
  for (const auto& [option, input, field] : inputs_) {
    // Shapes are shown as "1×3×48×192" elsewhere in the window, so that is taken too.
    const QString text =
        field->text().trimmed().replace(QRegularExpression(R"(\s*[,x×]\s*|\s+)"), ",");
    if (text.isEmpty()) continue;
    TRY(setOption(recipe, option, input + '=' + text.toStdString()).context("{}", input));
  }
  TRY(checkInputOptions(document().timeline().edited(), recipe.passes));
  for (const auto& [option, read] : controls_) {
    option->reset(recipe);
    if (!read().empty()) TRY(option->set(recipe, read()).context("{}", option->control.label));
  }
  return recipe;
}

}  // namespace lowerdeck
