// Into and out of the operators that the passes between work on.

#include "core/graph/limits.h"
#include "core/graph/patch_builder.h"
#include "core/raise/raise.h"
#include "core/rules/expand/rules.h"
#include "core/rules/passes.h"
#include "core/rules/tidy/rules.h"
#include "core/run/float/float_engine.h"

namespace lowerdeck {
namespace {

// A lowered node that computes a few integers from fixed sizes  =>  a constant
Outcome foldLoweredSizes(const Graph& graph, const Node& node) {
  constexpr int64_t kMostSizes = 4 * kMaxRank;
  if (node.outputs.size() != 1 || node.is(OpKind::None) || !node.bodies.empty() ||
      graph.isOutput(node.output()))
    return noMatch();
  const TensorType& type = graph.type(node.output());
  if (isFloat(type.realElement()) || !type.hasStaticShape() || type.sizeOrZero() > kMostSizes)
    return noMatch();

  PatchBuilder patch(graph, node);
  if (node.is(OpKind::Shape) && graph.type(node.input(0)).hasStaticShape()) {
    patch.replace(node.output(),
                  patch.constant(cast(Tensor::list(graph.shape(node.input(0))), type.element)));
  } else if (std::ranges::all_of(
                 node.reads(), [&](ValueId id) { return static_cast<bool>(graph.constant(id)); })) {
    patch.replace(
        node.output(),
        patch.constant(
            TRY(TRY(floatEngine(extractRegion(graph, {&node.id, 1}, node.outputs))).run({}))[0]));
  } else {
    return noMatch();
  }
  return patch.finish(Claim::Exact, "'{}' reads only fixed sizes, so it is now a constant.",
                      node.name);
}

// One backend's Quantize or Dequantize  =>  the target's
Outcome adoptConversion(const Graph& graph, const Node& node, const Backend& backend) {
  if (!node.isOneOf({OpKind::Quantize, OpKind::Dequantize}) ||
      node.traits().backend == backend.prefix())
    return noMatch();
  const Op op = backend.operatorOf(node.kind());
  PatchBuilder patch(graph, node);
  const ValueId result = patch.rewrite(op, node.inputs);
  patch.setQuantizationLike(result, node.output());
  patch.replace(node.output(), result);
  return patch.finish(Claim::Exact, "The {} '{}' is now a {}.", node.op.typeName(), node.name,
                      op.typeName());
}

}  // namespace

// Shapes are folded as it goes, since many operators can be spelled only once theirs are known.
std::vector<Rule> importingRules(const Backend& backend) {
  std::vector<Rule> rules = tidyingRules();
  rules.push_back(unrollingRule());
  rules.push_back(raisingRule({.keepsMerged = true,
                               .quantize = backend.operatorOf(OpKind::Quantize),
                               .dequantize = backend.operatorOf(OpKind::Dequantize)}));
  return rules;
}

Result<void> importModel(Rewriter& rewriter, const PassOptions& options) {
  TRY(fixInputs(rewriter, options));
  return rewriter.run(importingRules(backendOf(rewriter.graph().info().format)));
}

Result<void> resizeLowered(Rewriter& rewriter, const PassOptions& options) {
  TRY(fixInputs(rewriter, options));
  return rewriter.run({{{"fold-shape", "Fold shape", "Shape of"}, foldLoweredSizes}});
}

Result<void> lower(Rewriter& rewriter, const PassOptions& options) {
  const Backend& backend = options.target->backend();
  TRY(rewriter.run({{{"adopt-conversion", "Conversion of the target", "Lower"},
                     [&](const Graph& graph, const Node& node) {
                       return adoptConversion(graph, node, backend);
                     }}}));
  TRY(rewriter.run(
      {{{"unroll-recurrence", "Unroll recurrent layer", "Unroll"}, unrollRecurrence}}));
  TRY(lowerBodies(rewriter, options));
  return backend.lower(rewriter, options.target);
}

}  // namespace lowerdeck
