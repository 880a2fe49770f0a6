#include "core/edit/attributes/attributes.h"

#include <algorithm>
#include <sstream>

#include "core/backends/backends.h"
#include "core/base/text.h"
#include "core/edit/attributes/onnx_attributes.h"
#include "core/edit/names.h"
#include "core/ops/attributes/numbers.h"

namespace lowerdeck {
namespace {

using FieldKind = AttributeField::Kind;

Result<AttributeField> fieldNamed(const Op& op, const std::string& name) {
  std::vector<std::string> names;
  for (AttributeField& field : attributeFieldsOf(op)) {
    if (field.name == name) return std::move(field);
    names.push_back(field.name);
  }
  const std::string type = op.name().substr(op.name().find('.') + 1);
  if (names.empty()) return fail("{} has no attribute that can be edited.", type);
  return fail("{} has no attribute '{}'.{} It has {}.", type, name, suggestionFor(name, names),
              listText(names));
}

// The value in the form of the field's kind: one number or word may stand for a list of one.
Result<edit::Setting> conformed(const AttributeField& field, edit::Setting value) {
  const std::string text = edit::textOf(value);
  if (!field.choices.empty() && std::ranges::count(field.choices, text) == 0) {
    return fail("'{}' is not one of {}.", text, listText(field.choices));
  }
  if (field.kind == FieldKind::Word) {
    if (!holds_alternative<std::string>(value)) return fail("{} is not a word.", text);
    return value;
  }
  if (field.kind == FieldKind::Words) {
    return holds_alternative<std::vector<std::string>>(value) ? value : parseSetting(field, text);
  }
  const edit::Numbers numbers = TRY(edit::parseNumbers(text));
  const bool isWhole = field.kind == FieldKind::Integer || field.kind == FieldKind::Integers;
  TRY(edit::tensorOf(numbers, isWhole ? ElementType::Int64 : ElementType::Float32,
                     {std::ssize(numbers)}));
  if (field.kind == FieldKind::Integers || field.kind == FieldKind::Reals) {
    return edit::Setting(numbers);
  }
  if (numbers.size() != 1) return fail("'{}' is not one number.", text);
  return edit::Setting(numbers.front());
}

Result<Op> withAttribute(const Op& op, const AttributeField& field, const edit::Setting& given) {
  const edit::Setting value = TRY(conformed(field, given));
  const auto* onnx = op.as<OnnxOp>();
  if (!onnx) return backendOf(op).withAttribute(op, field.name, value);
  OnnxOp changed = *onnx;
  changed.set(onnxAttribute(field, value));
  return Op(std::move(changed));
}

int64_t opsetOf(const Graph& graph) {
  const auto found = graph.info().opsets.find("");
  return found == graph.info().opsets.end() ? kModernOpset : found->second;
}

}  // namespace

std::vector<AttributeField> attributeFieldsOf(const Op& op) {
  const auto* onnx = op.as<OnnxOp>();
  return onnx ? onnxAttributeFields(*onnx) : backendOf(op).attributeFieldsOf(op);
}

std::vector<OperandField> operandFieldsOf(const Op& op) {
  const auto* onnx = op.as<OnnxOp>();
  return onnx ? onnxOperandFields(*onnx) : backendOf(op).operandFieldsOf(op);
}

Result<Op> withAttributes(const Op& op, const std::map<std::string, edit::Setting>& values,
                          const std::vector<std::string>& reset) {
  Op result = op;
  for (const auto& [name, value] : values) {
    result = TRY(withAttribute(result, TRY(fieldNamed(op, name)), value).context("{}", name));
  }
  for (const std::string& name : reset) {
    if (TRY(fieldNamed(op, name)).required) return fail("'{}' has no default.", name);
    OnnxOp changed = *result.as<OnnxOp>();
    changed.erase(name);
    result = std::move(changed);
  }
  for (const AttributeField& field : attributeFieldsOf(result)) {
    if (field.required && !field.value) return fail("The attribute '{}' is needed.", field.name);
  }
  return result;
}

Result<edit::Setting> parseSetting(const AttributeField& field, const std::string& text) {
  if (field.kind != FieldKind::Words) return conformed(field, text);
  std::string spaced = text;
  std::ranges::replace(spaced, ',', ' ');
  std::vector<std::string> words;
  std::istringstream stream(spaced);
  for (std::string word; stream >> word;) words.push_back(word);
  return edit::Setting(words);
}

std::vector<std::string> insertableOperators(const Graph& graph) {
  if (graph.info().format == ModelFormat::Onnx) return insertableOnnxTypes(opsetOf(graph));
  std::vector<std::string> types;
  for (const auto& [type, op] : backendOf(graph).insertableOperators()) types.push_back(type);
  return types;
}

Result<Op> newOperator(const Graph& graph, const std::string& type) {
  const std::vector<std::string> types = insertableOperators(graph);
  const bool isOnnx = graph.info().format == ModelFormat::Onnx;
  if (std::ranges::count(types, type) == 0) {
    return fail("'{}' is not an operator that can be inserted into {}.{}", type,
                isOnnx ? fmt::format("opset {}", opsetOf(graph))
                       : fmt::format("a {}", extensionOf(graph.info().format)),
                suggestionFor(type, types));
  }
  return isOnnx ? Op(OnnxOp{.type = type, .opset = opsetOf(graph)})
                : backendOf(graph).insertableOperators().at(type);
}

}  // namespace lowerdeck
