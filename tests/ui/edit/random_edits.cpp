#include "tests/ui/edit/random_edits.h"

#include "core/base/files.h"
#include "core/edit/attributes/attributes.h"
#include "core/edit/names.h"
#include "core/edit/scale_names.h"
#include "core/samples/arrays/npy.h"

namespace lowerdeck::test {

Edit RandomEdits::next(const Conversion& conversion) {
  const Graph& graph = conversion.timeline.edited();
  std::vector<std::string> tensors;
  ValueIds constants;
  for (const Value* value : graph.values()) {
    if (!value->constant) tensors.push_back(tensorName(graph, value->id));
    if (value->constant) constants.push_back(value->id);
  }
  const Node& node = *oneOf(graph.nodes());
  const std::string tensor = oneOf(tensors);
  const std::string other = oneOf(tensors);
  const ValueId constant = constants.empty() ? node.output() : oneOf(constants);
  const std::string name = fmt::format("n{}", ++count_);
  // Braces evaluate from left to right, so every compiler makes the same edits.
  const std::vector<Edit> edits{
      edit::RenameNode{node.name, name},
      edit::RenameTensor{below(3) == 0 ? graph.value(constant).name : tensor, name},
      attributeOf(node),
      newShape(graph),
      below(2) == 0 ? edit::Cut{{tensor}, {}} : edit::Cut{{}, {tensor, other}},
      edit::AddOutput{tensor},
      edit::RemoveOutput{oneOf(graph.outputs()).name},
      edit::DeleteNode{node.name},
      edit::BypassNode{node.name, below(4) / 3},
      insertionAfter(graph, tensor),
      edit::Reconnect{node.name, below(4) / 3, tensor},
      edit::SetValues{graph.value(constant).name, below(3), {real()}},
      newConstant(graph, constant),
      edit::BakePreprocessing{oneOf(graph.inputs()).name, {127.5}, {64}, below(2) == 0},
      newScale(conversion.timeline),
      edit::SetMetadata{"key", below(3) == 0 ? std::nullopt : std::optional(name)},
      skip(conversion.timeline, /*wholePass=*/true),
      skip(conversion.timeline, /*wholePass=*/false)};
  CHECK(edits.size() == std::variant_size_v<Edit>);
  return oneOf(edits);
}

Edit RandomEdits::attributeOf(const Node& node) {
  const AttributeField field = oneOf(attributeFieldsOf(node.op));
  if (field.value && !field.required && below(4) == 0) {
    return edit::SetAttributes{node.name, {}, {field.name}};
  }
  edit::Setting value = static_cast<edit::Number>(below(4) - 1);
  if (field.kind == AttributeField::Kind::Real) value = real();
  if (field.kind == AttributeField::Kind::Integers) {
    value = edit::Numbers(field.name == "pads" ? 4 : 2, static_cast<edit::Number>(below(3)));
  }
  if (!field.choices.empty()) value = oneOf(field.choices);
  return edit::SetAttributes{node.name, {{field.name, value}}};
}

Edit RandomEdits::insertionAfter(const Graph& graph, const std::string& tensor) {
  edit::InsertNode insertion{.op = oneOf(insertableOperators(graph)), .after = tensor};
  for (const OperandField& field : operandFieldsOf(must(newOperator(graph, insertion.op)))) {
    if (field.required) insertion.operands.emplace_back(field.element ? 1 : real());
  }
  return insertion;
}

Edit RandomEdits::newShape(const Graph& graph) {
  const Port input = oneOf(graph.inputs());
  std::vector<edit::Dimension> dimensions;
  for (const int64_t size : graph.shape(input.value)) {
    dimensions.push_back(size == kFreeDim ? 1 : size);
  }
  if (!dimensions.empty()) {
    const int64_t axis = below(std::ssize(dimensions));
    dimensions[axis] = below(4) == 0 ? edit::Dimension("free") : edit::Dimension(1 + below(6));
  }
  return edit::SetInputShapes{{{input.name, dimensions}}};
}

Edit RandomEdits::newConstant(const Graph& graph, ValueId constant) {
  Shape shape = graph.constant(constant) ? graph.shape(constant) : Shape();
  if (!shape.empty() && below(4) == 0) ++shape.front();
  const std::filesystem::path file = arrays_ / fmt::format("{}.npy", count_);
  must(writeFileAtomically(file, must(writeNpy(seededFloats(shape, count_, -1, 1)))));
  return edit::ReplaceConstant{graph.value(constant).name, canonical(file)};
}

Edit RandomEdits::newScale(const Timeline& timeline) {
  std::vector<const Value*> values = timeline.result().values();
  std::erase_if(values, [](const Value* value) { return !value->type.quant; });
  const Value* value = oneOf(values);
  edit::SetScale scale{value ? quantizedTensorName(timeline, value->id) : "none"};
  scale.scale = static_cast<double>(1 + below(20)) / 100;
  if (value && value->type.quant->perChannel()) scale.channel = below(3);
  if (below(3) == 0) scale.zeroPoint = below(300) - 150;
  return scale;
}

Edit RandomEdits::skip(const Timeline& timeline, bool wholePass) {
  if (wholePass || timeline.stepCount() == 0) {
    return edit::SkipPass{std::string(oneOf(timeline.passes()).info.name)};
  }
  const Step& step = timeline.step(below(timeline.stepCount()));
  return edit::SkipRule{std::string(step.rule.name), below(2) == 0 ? step.site : ""};
}

}  // namespace lowerdeck::test
