#include "ui/models/operand_text.h"

#include <QStringList>

#include "core/base/text.h"
#include "ui/theme/text.h"

namespace lowerdeck {

QString briefTypeText(const TensorType& type) {
  QStringList parts;
  if (type.element != ElementType::Float32 && type.element != ElementType::Unknown) {
    parts << qText(nameOf(type.element));
  }
  if (type.ranked) parts << qText(shapeText(type.shape));
  return parts.join(' ');
}

std::optional<QString> elementsText(const Value& value) {
  constexpr int64_t kLongestList = 8;
  const Constant& constant = value.constant;
  if (!constant || value.type.quant || !isNumeric(constant.element()) ||
      constant.shape().size() > 1) {
    return std::nullopt;
  }
  const int64_t most = isFloat(constant.element()) ? kLongestList / 2 : kLongestList;
  if (constant.size() == 0 || constant.size() > most) return std::nullopt;
  if (!isFloat(constant.element())) return qText(listText(constant.load().toInts()));
  QStringList numbers;
  for (const float number : constant.load().toFloats()) numbers << QString::number(number, 'g', 4);
  return numbers.join(", ");
}

QString operandText(const Value& value) {
  const std::optional<QString> elements = elementsText(value);
  if (elements) return value.type.rank() == 0 ? *elements : '[' + *elements + ']';
  const QString type = briefTypeText(value.type);
  return type.isEmpty() ? "unknown" : type;
}

QString inputNameOf(const OpDescription& description, size_t index) {
  const std::vector<std::string>& names = description.inputNames;
  // "inputs" is ONNX's name for any number of them.
  if (index >= names.size() || names[index] == "inputs") return QString("input %1").arg(index);
  const QString name = qText(names[index]);
  return std::ranges::count(names, names[index]) > 1 ? name + ' ' + QString::number(index) : name;
}

QString outputNameOf(const Node& node, size_t index) {
  return node.outputs.size() == 1 ? "output" : QString("output %1").arg(index);
}

}  // namespace lowerdeck
