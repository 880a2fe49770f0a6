#include "core/graph/patch_builder.h"
#include "core/ops/onnx/onnx_op.h"
#include "core/rules/channels_last/rules.h"

namespace lowerdeck {
namespace {

bool needsWidening(const TensorType& type) {
  return isFloat(type.element) && type.element != ElementType::Float32;
}

}  // namespace

// float16 input -> Cast to float32  =>  float32 input
Outcome widenInput(const Graph& graph, size_t index) {
  const Port& port = graph.inputs()[index];
  TensorType type = graph.type(port.value);
  if (!needsWidening(type)) return noMatch();
  const ElementType narrow = std::exchange(type.element, ElementType::Float32);

  PatchBuilder patch(graph, port);
  const ValueId wide = patch.changeInput(index, type);
  bool isStillRead = graph.isOutput(port.value);
  for (const NodeId id : graph.users(port.value)) {
    const Node& user = graph.node(id);
    if (matchOnnx(user, "Cast") && graph.type(user.output()).element == ElementType::Float32) {
      patch.replace(user.output(), wide);
    } else {
      isStillRead = true;
    }
  }
  if (isStillRead) patch.replace(port.value, addCast(patch, wide, narrow));
  return patch.finish(Claim::Lossy, "Input '{}' is now float32 instead of {}.", port.name,
                      nameOf(narrow));
}

// float32 -> Cast -> float16 output  =>  float32 output
Outcome widenOutput(const Graph& graph, size_t index) {
  const Port& port = graph.outputs()[index];
  const Node* cast = graph.producer(port.value);
  if (!needsWidening(graph.type(port.value)) || !matchOnnx(cast, "Cast")) return noMatch();
  // A Cast of the source's own is part of what the model computes.
  const Value& wide = graph.value(cast->input(0));
  if (!wide.derivation || wide.derivation->from != port.value) return noMatch();

  PatchBuilder patch(graph, port);
  patch.relyOn(*cast);
  patch.changeOutput(index, wide.id);
  return patch.finish(Claim::Lossy, "Output '{}' is now float32 instead of {}.", port.name,
                      nameOf(graph.type(port.value).element));
}

}  // namespace lowerdeck
