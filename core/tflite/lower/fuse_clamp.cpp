#include "core/tflite/lower/fuse_clamp.h"

#include "core/graph/patch_builder.h"
#include "core/ops/onnx/parameters.h"
#include "core/tflite/ops/binary.h"
#include "core/tflite/ops/unary.h"

namespace lowerdeck::lowering {
namespace {

// Before or after lowering, so that a near miss is still on record once the clamp is a RELU.
Activation activationMadeBy(const Graph& graph, const Node& node) {
  if (const auto* unary = node.as<tfl::Unary>()) {
    if (unary->builtin == tfl::Builtin::RELU) return Activation::Relu;
    return unary->builtin == tfl::Builtin::RELU6 ? Activation::Relu6 : Activation::None;
  }
  if (!matchOnnx(node, "Relu") && !matchOnnx(node, "Clip")) return Activation::None;
  const Result<ClampRange> range = clampRangeOf(graph, node);
  return range ? activationFor(range->low, range->high).value_or(Activation::None)
               : Activation::None;
}

bool takesActivation(const tfl::Binary& op) {
  using enum tfl::Builtin;
  return op.activation == Activation::None &&
         (op.builtin == ADD || op.builtin == SUB || op.builtin == MUL);
}

}  // namespace

Outcome fuseClampIntoArithmetic(const Graph& graph, const Node& clamp) {
  const Node* arithmetic = graph.producer<tfl::Binary>(clamp.input(0));
  if (!arithmetic || !takesActivation(*arithmetic->as<tfl::Binary>())) return noMatch();
  const tfl::Binary fused{arithmetic->as<tfl::Binary>()->builtin, activationMadeBy(graph, clamp)};
  const TensorType& between = graph.type(clamp.input(0));
  if (fused.activation == Activation::None || between.realElement() != ElementType::Float32) {
    return noMatch();
  }

  if (const int64_t uses = graph.useCount(clamp.input(0)); uses > 1) {
    return decline("'{}' has {} uses; the others need it unclamped.", arithmetic->name, uses);
  }
  if (between.quant && between.quant != graph.type(clamp.output()).quant) {
    return decline("'{}' rounds its result to a scale of its own.", arithmetic->name);
  }
  PatchBuilder patch(graph, *arithmetic);
  patch.replace(clamp.output(), patch.rewrite(fused, arithmetic->inputs));
  return patch.finish(Claim::Exact, "'{}' is now the {} activation of the {} '{}'.", clamp.name,
                      nameOf(fused.activation), tfl::nameOf(fused.builtin), arithmetic->name);
}

}  // namespace lowerdeck::lowering
