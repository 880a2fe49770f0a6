#include <QFileDialog>
#include <QLineEdit>
#include <QPushButton>

#include "core/base/text.h"
#include "core/edit/constants.h"
#include "core/edit/names.h"
#include "core/edit/scale_names.h"
#include "core/ops/attributes/numbers.h"
#include "ui/panels/edit/forms.h"
#include "ui/panels/edit/name_picker.h"
#include "ui/theme/text.h"

namespace lowerdeck {
namespace {

// As many as a field has room for.
constexpr int64_t kRealsAtOnce = 4;
constexpr int64_t kIntegersAtOnce = 12;

// Those that the site's nodes read, or else all.
NamePicker* addConstantPicker(EditDialog& dialog) {
  const Graph& graph = dialog.graph();
  std::vector<std::string> names;
  const auto add = [&](ValueId id) {
    if (editableConstant(graph, id)) names.push_back(graph.value(id).name);
  };
  for (const NodeId id : dialog.site().nodes) {
    std::ranges::for_each(graph.node(id).reads(), add);
    std::ranges::for_each(graph.node(id).outputs, add);
  }
  if (dialog.site().nodes.empty()) add(dialog.site().tensor);
  const std::string current = names.empty() ? "" : names.front();
  if (names.empty()) {
    for (const Value* value : graph.values()) add(value->id);
  }
  return dialog.addPicker("Constant", names, current);
}

// `addRows` sets the dialog's reader.
void addRowsForConstant(EditDialog& dialog, const std::function<void(ValueId)>& addRows) {
  dialog.addRowsFor(addConstantPicker(dialog), [&dialog, addRows](const std::string& name) {
    const ValueId id = findNamedTensor(dialog.graph(), name).value_or(ValueId::None);
    const Constant constant = editableConstant(dialog.graph(), id);
    if (!constant || !isNumeric(constant.element())) {
      return dialog.setError(Error{"Choose a constant of numbers."});
    }
    dialog.addNote(qText(fmt::format("It is {}: {}.", typeText(dialog.graph().type(id)),
                                     countText(constant.size(), "element"))));
    addRows(id);
  });
}

Result<int64_t> wholeNumberIn(const QLineEdit& field) {
  const std::string label = field.accessibleName().toStdString();
  const edit::Number number =
      TRY(edit::parseNumber(field.text().toStdString()).context("{}", label));
  return edit::wholeNumber(number).context("{}", label);
}

// "13" or, for a shape of 3×5, "2, 3".
Result<int64_t> elementIn(const QLineEdit& field, const Shape& shape) {
  const edit::Numbers indices = TRY(edit::parseNumbers(field.text().toStdString()));
  if (indices.size() < 2) return wholeNumberIn(field);
  if (indices.size() != shape.size()) return fail("Give one number, or {}.", shape.size());
  int64_t element = 0;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    const int64_t index = TRY(edit::wholeNumber(indices[axis]));
    if (index < 0 || index >= shape[axis])
      return fail("Axis {} runs from 0 to {}.", axis, shape[axis] - 1);
    element = element * shape[axis] + index;
  }
  return element;
}

// The recipe is to hold what the user changed, so that the rest may be retrained.
Result<Edit> withoutUnchangedEnds(edit::SetValues edit, const edit::Numbers& current) {
  edit::Numbers& values = edit.values;
  while (!values.empty() && values.size() <= current.size() &&
         values.back() == current[values.size() - 1]) {
    values.pop_back();
  }
  if (values.empty()) return fail("Change a value.");
  const auto changed = std::ranges::mismatch(values, current).in1;
  edit.start += changed - values.begin();
  values.erase(values.begin(), changed);
  return edit;
}

void addScaleRows(EditDialog& dialog, const std::string& name, const QuantParams& quant) {
  const int selected = dialog.document().channel().value_or(0);
  QLineEdit* channel =
      quant.perChannel()
          ? dialog.addField("Channel", QString::number(selected),
                            QString("All, or one from 0 to %1").arg(quant.scales.size() - 1))
          : nullptr;
  QLineEdit* scale = dialog.addField("Scale", {}, "As it is");
  QLineEdit* zeroPoint = dialog.addField("Zero point", {}, "As it is");
  dialog.startAt(scale);
  const auto showCurrent = [=] {
    const int64_t index = channel ? wholeNumberIn(*channel).value_or(-1) : 0;
    const bool isOne = !quant.inBlocks() && index >= 0 && index < std::ssize(quant.scales);
    scale->setText(isOne ? qText(edit::textOf(edit::numberOf(quant.scale(index)))) : "");
    zeroPoint->setText(isOne ? QString::number(quant.zeroPoint(index)) : "");
    scale->setModified(false);
    zeroPoint->setModified(false);
  };
  showCurrent();
  if (channel) QObject::connect(channel, &QLineEdit::textChanged, scale, showCurrent);

  dialog.setReader([=]() -> Result<Edit> {
    const auto isGiven = [](const QLineEdit* field) {
      return field->isModified() && !field->text().isEmpty();
    };
    edit::SetScale edit{name};
    if (channel && !channel->text().isEmpty()) edit.channel = TRY(wholeNumberIn(*channel));
    if (isGiven(zeroPoint)) edit.zeroPoint = TRY(wholeNumberIn(*zeroPoint));
    if (isGiven(scale)) {
      edit.scale = TRY(edit::parseNumber(scale->text().toStdString()).context("Scale"));
    }
    if (!edit.scale && !edit.zeroPoint) return fail("Change the scale or the zero point.");
    return edit;
  });
}

template <class Kind>
void readNameInto(EditDialog& dialog, const NamePicker* picker) {
  dialog.setReader([picker]() -> Result<Edit> {
    if (picker->name().empty()) return fail("Choose one.");
    return Kind{picker->name()};
  });
}

}  // namespace

std::vector<std::string> tensorChoices(const Graph& graph, bool withConstants) {
  std::vector<std::string> names;
  for (const Port& port : graph.inputs()) names.push_back(port.name);
  for (const Node* node : graph.executionOrder()) {
    for (const ValueId id : node->outputs) {
      if (id != ValueId::None) names.push_back(tensorName(graph, id));
    }
  }
  for (const Value* value : graph.values()) {
    if (withConstants && value->constant) names.push_back(value->name);
  }
  return names;
}

std::string siteTensorName(const EditSite& site) {
  return site.tensor == ValueId::None ? "" : tensorName(site.graph, site.tensor);
}

void fillRenameTensor(EditDialog& dialog) {
  NamePicker* from = dialog.addPicker("Tensor", tensorChoices(dialog.graph(), true),
                                      siteTensorName(dialog.site()));
  QLineEdit* to = dialog.addField("New name", from->currentText());
  if (!from->name().empty()) dialog.startAt(to);
  dialog.setReader([from, to]() -> Result<Edit> {
    if (from->name().empty()) return fail("Choose a tensor, an input or an output.");
    if (to->text() == from->currentText()) return fail("Type the new name.");
    return edit::RenameTensor{from->name(), to->text().toStdString()};
  });
}

void fillAddOutput(EditDialog& dialog) {
  readNameInto<edit::AddOutput>(dialog,
                                dialog.addPicker("Tensor", tensorChoices(dialog.graph(), false),
                                                 siteTensorName(dialog.site())));
}

void fillRemoveOutput(EditDialog& dialog) {
  std::vector<std::string> names;
  for (const Port& port : dialog.graph().outputs()) names.push_back(port.name);
  const bool isAtOne = dialog.graph().isOutput(dialog.site().tensor);
  readNameInto<edit::RemoveOutput>(
      dialog, dialog.addPicker("Output", names, isAtOne ? siteTensorName(dialog.site()) : ""));
}

void fillValues(EditDialog& dialog) {
  addRowsForConstant(dialog, [&dialog](ValueId id) {
    const Result<Tensor> reals = realsOfConstant(dialog.graph(), id);
    if (!reals) return dialog.setError(reals.error());
    QLineEdit* start = dialog.addField("From element", "0",
                                       "Its place in row-major order, or an index for each axis");
    QLineEdit* values = dialog.addField("Values", {}, "As many numbers as are to change");
    dialog.startAt(values);
    const auto current = [tensor = *reals, start] {
      return numbersFrom(tensor, elementIn(*start, tensor.shape()).value_or(-1),
                         isFloat(tensor.element()) ? kRealsAtOnce : kIntegersAtOnce);
    };
    const auto showCurrent = [values, current] {
      values->setText(qText(edit::textOf(current())));
      values->setCursorPosition(0);
    };
    showCurrent();
    QObject::connect(start, &QLineEdit::textChanged, values, showCurrent);
    dialog.setReader([=, constant = dialog.graph().value(id)]() -> Result<Edit> {
      edit::SetValues edit{constant.name, TRY(elementIn(*start, constant.type.shape))};
      edit.values = TRY(edit::parseNumbers(values->text().toStdString()));
      return withoutUnchangedEnds(std::move(edit), current());
    });
  });
}

void fillReplaceConstant(EditDialog& dialog) {
  addRowsForConstant(dialog, [&dialog](ValueId id) {
    QLineEdit* file = dialog.addField("File", {}, "An .npy");
    auto* browse = new QPushButton("Choose…");
    browse->setAutoDefault(false);
    browse->setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Fixed);
    dialog.addRow(" ", browse);
    browse->setAccessibleName("Choose the file");
    dialog.startAt(file);
    QObject::connect(browse, &QPushButton::clicked, file, [&dialog, file] {
      const QString folder = qText(dialog.document().recipe().model.parent_path().string());
      auto* chooser = new QFileDialog(&dialog, "Choose an array", folder, "NumPy arrays (*.npy)");
      chooser->setAttribute(Qt::WA_DeleteOnClose);
      chooser->setFileMode(QFileDialog::ExistingFile);
      QObject::connect(chooser, &QFileDialog::fileSelected, file, &QLineEdit::setText);
      chooser->open();
    });
    dialog.setReader([file, name = dialog.graph().value(id).name]() -> Result<Edit> {
      if (file->text().isEmpty()) return fail("Choose an .npy file.");
      return edit::ReplaceConstant{name, std::filesystem::absolute(file->text().toStdString())};
    });
  });
}

void fillScale(EditDialog& dialog) {
  const std::shared_ptr<const Conversion> conversion = dialog.document().conversion();
  const Timeline& timeline = conversion->timeline;
  std::vector<std::string> names;
  for (const ValueId id : dialog.site().quantized) {
    // Another conversion may have arrived while the menu was open.
    const Value* value = timeline.result().findValue(id);
    if (value && value->type.quant) names.push_back(quantizedTensorName(timeline, id));
  }
  const std::string current = names.empty() ? "" : names.front();
  for (const Value* value :
       current.empty() ? timeline.result().values() : std::vector<const Value*>()) {
    const bool hasOwnScale = value->type.quant && sizeOf(value->type.element) <= 2;
    if (hasOwnScale) names.push_back(tensorName(timeline.result(), value->id));
  }
  NamePicker* picker = dialog.addPicker("Tensor", names, current);
  dialog.addRowsFor(
      picker, [&dialog, conversion, isQuantized = !names.empty()](const std::string& name) {
        const Result<ValueId> id = findQuantizedTensor(conversion->timeline, name);
        if (id) return addScaleRows(dialog, name, *conversion->timeline.result().type(*id).quant);
        dialog.setError(Error{
            isQuantized ? "Choose a quantized tensor."
                        : "The model has no scales until it is quantized. Choose int8 first."});
      });
}

}  // namespace lowerdeck
