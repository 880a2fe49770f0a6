#include <ranges>

#include "core/graph/patch_builder.h"
#include "core/ops/onnx/onnx_op.h"
#include "core/ops/onnx/schema.h"
#include "core/rules/remove_casts/rules.h"

namespace lowerdeck {
namespace {

bool isOtherFloat(const Graph& graph, ValueId id) {
  return id != ValueId::None && isFloat(graph.type(id).element) &&
         graph.type(id).element != ElementType::Float32;
}

// The value as float32. It reads past a Cast that this rule added, but never past one of the
// source's, whose rounding is part of the model.
ValueId float32Form(const Graph& graph, PatchBuilder& patch, ValueId id) {
  if (const Node* narrowing = graph.producer(id); matchOnnx(narrowing, "Cast")) {
    const Value& wide = graph.value(narrowing->input(0));
    if (wide.derivation && wide.derivation->from == id) {
      patch.relyOn(*narrowing);
      return wide.id;
    }
  }
  if (graph.constant(id)) return addCast(patch, id, ElementType::Float32);
  // Backwards, because one that an earlier step added is the last of what may be many readers.
  for (const NodeId userId : std::views::reverse(graph.users(id))) {
    const Node& user = graph.node(userId);
    if (matchOnnx(user, "Cast") && graph.type(user.output()).element == ElementType::Float32) {
      patch.relyOn(user);
      return user.output();
    }
  }
  return addCast(patch, id, ElementType::Float32);
}

}  // namespace

// An operator on float16, bfloat16 or float64  =>  Cast -> the operator on float32 -> Cast
// TFLite computes in float32. The casts between two such operators disappear.
Outcome computeInFloat32(const Graph& graph, const Node& node) {
  const OnnxOp* op = matchOnnx(node);
  const auto needsChange = [&](ValueId id) { return isOtherFloat(graph, id); };
  const auto first = std::ranges::find_if(node.inputs, needsChange);
  if (!op || first == node.inputs.end() || !node.bodies.empty() || schemaVersionOf(*op) == 0 ||
      op->type.starts_with("Sequence") || op->type.starts_with("Optional")) {
    return noMatch();
  }
  const ElementType narrow = graph.type(*first).element;
  const bool isCast = op->type == "Cast";
  // The source's own Cast only needs work when it follows one of ours.
  const Node* producer = graph.producer(*first);
  if (isCast && !(matchOnnx(producer, "Cast") && graph.value(producer->input(0)).derivation)) {
    return noMatch();
  }

  PatchBuilder patch(graph, node);
  ValueIds inputs = node.inputs;
  for (ValueId& input : inputs) {
    if (needsChange(input)) input = float32Form(graph, patch, input);
  }
  const ValueIds outputs = patch.rewriteMany(*op, inputs, static_cast<int>(node.outputs.size()));
  for (size_t i = 0; i < outputs.size(); ++i) {
    const ValueId old = node.outputs[i];
    if (old == ValueId::None) continue;
    const ValueId result = addCast(patch, outputs[i], graph.type(old).element);
    if (result != outputs[i]) patch.setDerivation(outputs[i], {old});
    patch.replace(old, result);
  }
  return patch.finish(Claim::Lossy, "'{}' now computes in float32 instead of {}.", node.name,
                      nameOf(narrow));
}

}  // namespace lowerdeck
