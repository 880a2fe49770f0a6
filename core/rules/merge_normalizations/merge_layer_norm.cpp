#include "core/base/text.h"
#include "core/graph/patch_builder.h"
#include "core/ops/nn/layer_norm.h"
#include "core/ops/onnx/parameters.h"
#include "core/rules/merge_normalizations/rules.h"

namespace lowerdeck {
namespace {

// From `axis` to the last.
Result<Ints> trailingAxesOf(const Graph& graph, const Node& node) {
  const int64_t first = TRY(axisOf(graph, node, -1));
  Ints axes = identityPermutation(graph.type(node.input(0)).rank());
  axes.erase(axes.begin(), axes.begin() + first);
  return axes;
}

}  // namespace

// LayerNormalization  =>  nn.LayerNorm, or its parts where one operator will not do
Outcome mergeLayerNorm(const Graph& graph, const Node& node) {
  const OnnxOp* op = matchOnnx(node, "LayerNormalization");
  if (!op || !node.hasInput(1)) return noMatch();
  const nn::LayerNorm norm{TRY(trailingAxesOf(graph, node)), op->getFloat("epsilon", 1e-5F)};
  if (const Result<Types> types = norm.infer(graph.operands(node), 1); !types) {
    return refuse("{}", types.error().message);
  }
  const bool givesStatistics = graph.useCount(node.output(1)) + graph.useCount(node.output(2)) > 0;
  const bool isConstant =
      graph.constant(node.input(1)) && (!node.hasInput(2) || graph.constant(node.input(2)));

  PatchBuilder patch(graph, node);
  if (isConstant && !givesStatistics) {
    patch.replace(node.output(), patch.rewrite(norm, node.inputs));
    return patch.finish(Claim::Rounding,
                        "'{}' is now one layer norm over axes [{}], with epsilon {}.", node.name,
                        listText(norm.axes), norm.epsilon);
  }
  const nn::LayerNorm::Parts parts = norm.decompose(patch, node.inputs);
  patch.replace(node.output(0), parts.result);
  patch.replace(node.output(1), parts.mean);
  patch.replace(node.output(2), parts.inverseDeviation);
  return patch.finish(
      Claim::Rounding, "'{}' is now means and arithmetic over axes [{}], because {}.", node.name,
      listText(norm.axes),
      givesStatistics ? "its Mean or InvStdDev is read" : "its gamma or beta is not constant");
}

// RMSNormalization  =>  x / sqrt(mean(x^2) + epsilon) * scale
Outcome decomposeRmsNorm(const Graph& graph, const Node& node) {
  const OnnxOp* op = matchOnnx(node, "RMSNormalization");
  if (!op || !node.hasInput(1)) return noMatch();
  const Ints axes = TRY(trailingAxesOf(graph, node));
  const float epsilon = op->getFloat("epsilon", 1e-5F);

  PatchBuilder patch(graph, node);
  const ValueId x = node.input(0);
  const ValueId squares = addOnnx(patch, "Mul", {x, x});
  const ValueId mean = addOnnx(patch, "ReduceMean", {squares, patch.int64s(axes, "axes")});
  const ValueId root =
      addOnnx(patch, "Sqrt", {addOnnx(patch, "Add", {mean, patch.scalar(epsilon)})});
  const ValueId normalized = addOnnx(patch, "Mul", {x, addOnnx(patch, "Reciprocal", {root})});
  patch.replace(node.output(), addOnnx(patch, "Mul", {normalized, node.input(1)}));
  return patch.finish(Claim::Rounding,
                      "'{}' is now x / √(mean(x²) + {}) over axes [{}], times its scale.",
                      node.name, epsilon, listText(axes));
}

}  // namespace lowerdeck
