#include "core/rules/lower/fuse_clamp.h"

#include "core/graph/patch_builder.h"
#include "core/ops/onnx/parameters.h"
#include "core/ops/tfl/binary.h"

namespace lowerdeck::lowering {

Outcome fuseClampIntoArithmetic(const Graph& graph, const Node& clamp) {
  if (!matchOnnx(clamp, "Relu") && !matchOnnx(clamp, "Clip")) return noMatch();
  const Node* arithmetic = graph.producer<tfl::Binary>(clamp.input(0));
  if (!arithmetic) return noMatch();
  tfl::Binary fused = *arithmetic->as<tfl::Binary>();
  const bool takesActivation = fused.builtin == tfl::Builtin::Add ||
                               fused.builtin == tfl::Builtin::Sub ||
                               fused.builtin == tfl::Builtin::Mul;
  const Result<ClampRange> range = clampRangeOf(graph, clamp);
  if (!takesActivation || fused.activation != Activation::None || !range) return noMatch();
  fused.activation = activationFor(range->low, range->high).value_or(Activation::None);
  const TensorType& between = graph.type(clamp.input(0));
  if (fused.activation == Activation::None || between.realElement() != ElementType::Float32)
    return noMatch();

  if (const int64_t uses = graph.useCount(clamp.input(0)); uses > 1) {
    return decline("'{}' has {} uses; the others need it unclamped.", arithmetic->name, uses);
  }
  if (between.quant && between.quant != graph.type(clamp.output()).quant) {
    return decline("'{}' rounds its result to a scale of its own.", arithmetic->name);
  }
  PatchBuilder patch(graph, *arithmetic);
  patch.replace(clamp.output(), patch.rewrite(fused, arithmetic->inputs));
  return patch.finish(Claim::Exact,
                      "The clamp to [{}, {}] of '{}' is now the {} activation of '{}'.", range->low,
                      range->high, clamp.name, nameOf(fused.activation), arithmetic->name);
}

}  // namespace lowerdeck::lowering
