#include "core/base/text.h"
#include "core/graph/patch_builder.h"
#include "core/ops/nn/layer_norm.h"
#include "core/ops/onnx/parameters.h"
#include "core/rules/merge_normalizations/expression.h"
#include "core/rules/merge_normalizations/rules.h"

namespace lowerdeck {
namespace {

struct Averaged {
  ValueId of = ValueId::None;
  Ints axes;
};

Averaged averagedOf(const Graph& graph, ValueId value) {
  const Node* node = graph.producer(value);
  const OnnxOp* mean = matchOnnx(node, "ReduceMean");
  if (!mean || mean->getInt("keepdims", 1) == 0) return {};
  const Ints axes = reducedAxesOf(graph, *node).value_or(Ints());
  return axes.empty() ? Averaged() : Averaged{node->input(0), axes};
}

// x - mean(x): gives x and the axes.
Averaged centredOf(const Graph& graph, ValueId value) {
  const Node* sub = graph.producer(value);
  if (!matchOnnx(sub, "Sub")) return {};
  const Averaged mean = averagedOf(graph, sub->input(1));
  return mean.of == sub->input(0) ? mean : Averaged();
}

// The two sides of a / sqrt(b) or a * (1 / sqrt(b)).
std::pair<ValueId, ValueId> overRootOf(const Graph& graph, const Node& node) {
  if (matchOnnx(node, "Div")) return {node.input(0), argumentOf(graph, node.input(1), "Sqrt")};
  for (const size_t side : {0, 1}) {
    const ValueId radicand =
        argumentOf(graph, argumentOf(graph, node.input(side), "Reciprocal"), "Sqrt");
    if (matchOnnx(node, "Mul") && radicand != ValueId::None)
      return {node.input(1 - side), radicand};
  }
  return {ValueId::None, ValueId::None};
}

}  // namespace

// (x - mean(x)) / sqrt(mean((x - mean(x))^2) + epsilon)  =>  nn.LayerNorm
Outcome recogniseLayerNorm(const Graph& graph, const Node& node) {
  const auto [numerator, radicand] = overRootOf(graph, node);
  const Averaged centred = centredOf(graph, numerator);
  const Shifted guarded = shiftedOf(graph, radicand);
  const Averaged variance = averagedOf(graph, guarded.term);
  if (centred.of == ValueId::None || variance.of == ValueId::None) return noMatch();

  // Exporters may compute the difference twice.
  const Product square = productOf(graph, variance.of);
  const auto isCentredToo = [&](ValueId factor) {
    const Averaged other = centredOf(graph, factor);
    return other.of == centred.of && other.axes == centred.axes;
  };
  if (square.coefficient != 1 || square.factors.size() != 2 ||
      !std::ranges::all_of(square.factors, isCentredToo)) {
    return noMatch();
  }
  if (variance.axes != centred.axes) {
    return decline("Its mean is over axes [{}], but its variance over [{}].",
                   listText(centred.axes), listText(variance.axes));
  }

  PatchBuilder patch(graph, node);
  relyOnWhatStays(graph, patch, node, centred.of);
  patch.replace(node.output(),
                patch.rewrite(nn::LayerNorm{centred.axes, guarded.number}, {centred.of}));
  return patch.finish(Claim::Rounding,
                      "The nodes that end in '{}' are a layer norm over axes [{}] with epsilon {}; "
                      "they are now one.",
                      node.name, listText(centred.axes), guarded.number);
}

// LayerNorm -> Mul by a constant -> Add of a constant  =>  LayerNorm with gamma and beta
Outcome absorbIntoLayerNorm(const Graph& graph, const Node& node) {
  const bool isGamma = matchOnnx(node, "Mul") != nullptr;
  if (!isGamma && !matchOnnx(node, "Add")) return noMatch();
  const size_t side = graph.constant(node.input(0)) ? 1 : 0;
  const Node* norm = graph.producer<nn::LayerNorm>(node.input(side));
  const ValueId parameter = node.input(1 - side);
  if (!norm || !graph.constant(parameter) || norm->hasInput(2) || (isGamma && norm->hasInput(1)) ||
      graph.type(node.output()) != graph.type(norm->output())) {
    return noMatch();
  }
  if (!graph.soleUser(norm->output()))
    return decline("The output of '{}' has other readers too.", norm->name);

  PatchBuilder patch(graph, *norm);
  ValueIds inputs = norm->inputs;
  inputs.resize(isGamma ? 1 : 2, ValueId::None);
  inputs.push_back(parameter);
  patch.replace(node.output(), patch.rewrite(norm->op, inputs));
  return patch.finish(Claim::Rounding, "The constant of '{}' ({}) is now the {} of '{}'.",
                      node.name, shapeText(graph.shape(parameter)), isGamma ? "gamma" : "beta",
                      norm->name);
}

}  // namespace lowerdeck
