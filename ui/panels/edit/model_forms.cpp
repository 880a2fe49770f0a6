#include <QCheckBox>
#include <QLineEdit>
#include <QRegularExpression>

#include "core/ops/attributes/numbers.h"
#include "ui/panels/edit/forms.h"
#include "ui/panels/edit/name_picker.h"
#include "ui/theme/text.h"

namespace lowerdeck {
namespace {

QString dimensionsText(const Graph& graph, const Port& port) {
  const Shape& shape = graph.shape(port.value);
  QStringList words;
  for (int64_t axis = 0; axis < std::ssize(shape); ++axis) {
    const std::string name = graph.type(port.value).dimName(axis);
    words << (shape[axis] != kFreeDim ? QString::number(shape[axis])
              : name.empty()          ? "?"
                                      : qText(name));
  }
  return words.join(", ");
}

Result<std::vector<edit::Dimension>> dimensionsIn(const QString& text) {
  static const QRegularExpression separator("[,×]|(?<=\\d)[x ](?=\\d)");
  std::vector<edit::Dimension> dimensions;
  for (const QString& part : text.split(separator, Qt::SkipEmptyParts)) {
    const std::string word = part.trimmed().toStdString();
    const Result<edit::Number> size = edit::parseNumber(word);
    if (size && *size != kFreeDim) {
      dimensions.emplace_back(TRY(edit::wholeNumber(*size)));
    } else {
      dimensions.emplace_back(size ? "?" : word);
    }
  }
  return dimensions;
}

QString channelValuesText(const std::vector<double>& values) {
  return qText(edit::textOf(edit::Numbers(values.begin(), values.end())));
}

Result<std::vector<double>> channelValuesIn(const QLineEdit& field) {
  const edit::Numbers numbers = TRY(edit::parseNumbers(field.text().toStdString())
                                        .context("{}", field.accessibleName().toStdString()));
  return std::vector<double>(numbers.begin(), numbers.end());
}

}  // namespace

void fillInputShapes(EditDialog& dialog) {
  const bool isOnnx = dialog.graph().info().format == ModelFormat::Onnx;
  dialog.addNote(isOnnx ? "A number fixes a dimension. A word, or ?, leaves it free."
                        : "In this format, dimensions are numbers.");
  std::map<std::string, QLineEdit*> fields;
  for (const Port& port : dialog.graph().inputs()) {
    fields[port.name] = dialog.addField(qText(port.name), dimensionsText(dialog.graph(), port));
    if (port.value == dialog.site().tensor) dialog.startAt(fields[port.name]);
  }
  dialog.setReader([&dialog, fields]() -> Result<Edit> {
    edit::SetInputShapes edit;
    for (const Port& port : dialog.graph().inputs()) {
      const QString text = fields.at(port.name)->text();
      if (text == dimensionsText(dialog.graph(), port)) continue;
      edit.shapes[port.name] = TRY(dimensionsIn(text).context("{}", port.name));
    }
    if (edit.shapes.empty()) return fail("Change a dimension.");
    return edit;
  });
}

void fillBake(EditDialog& dialog) {
  const Graph& graph = dialog.graph();
  dialog.addNote(
      "The input will take RGB pixels from 0 to 255, and the model will compute (pixel − mean) / "
      "std itself. Pictures among the samples are then fed as they are; arrays must hold pixels.");
  std::vector<std::string> inputs;
  for (const Port& port : graph.inputs()) inputs.push_back(port.name);
  const std::string first = inputs.empty() ? "" : inputs.front();
  const NamePicker* input = dialog.addPicker(
      "Input", inputs, graph.isInput(dialog.site().tensor) ? siteTensorName(dialog.site()) : first);
  Preprocessing given = dialog.document().recipe().preprocessing;
  if (!given.isStated()) given = normalizations().front().appliedTo(given);
  QLineEdit* mean = dialog.addField("Mean", channelValuesText(given.mean));
  const QLineEdit* deviation = dialog.addField("Std", channelValuesText(given.std));
  const QCheckBox* bgr = dialog.addFlag("The model was trained on BGR", given.bgr);
  dialog.startAt(mean);
  dialog.setReader([=]() -> Result<Edit> {
    edit::BakePreprocessing edit{.input = input->name(), .bgr = bgr->isChecked()};
    edit.mean = TRY(channelValuesIn(*mean));
    edit.std = TRY(channelValuesIn(*deviation));
    if (edit == edit::BakePreprocessing{edit.input}) return fail("Give the mean and the std.");
    return edit;
  });
}

void fillMetadata(EditDialog& dialog) {
  const ModelInfo& info = dialog.graph().info();
  std::vector<std::string> keys;
  for (const Property& entry : info.metadata) {
    const bool isText = info.format == ModelFormat::Onnx || info.metadataEdits.contains(entry.name);
    if (isText || entry.name == "metadata") keys.push_back(isText ? entry.name : entry.text);
  }
  NamePicker* key = dialog.addPicker("Key", keys, dialog.site().attribute.toStdString());
  key->lineEdit()->setPlaceholderText("One of the model's, or a new one");
  dialog.addRowsFor(key, [&dialog, keys](const std::string& name) {
    const std::vector<Property>& entries = dialog.graph().info().metadata;
    const auto entry = std::ranges::find(entries, name, &Property::name);
    QLineEdit* value = dialog.addField("Value", entry == entries.end() ? "" : qText(entry->text));
    QCheckBox* remove = dialog.addFlag("Remove the entry", false);
    remove->setEnabled(std::ranges::count(keys, name) > 0);
    QObject::connect(remove, &QCheckBox::toggled, value, &QWidget::setDisabled);
    dialog.setReader([=]() -> Result<Edit> {
      if (name.empty()) return fail("Choose or type a key.");
      if (remove->isChecked()) return edit::SetMetadata{name};
      return edit::SetMetadata{name, value->text().toStdString()};
    });
  });
}

}  // namespace lowerdeck
