#include "core/base/text.h"
#include "core/graph/patch_builder.h"
#include "core/ops/nn/scale.h"
#include "core/ops/onnx/onnx_op.h"
#include "core/rules/fuse/layer.h"
#include "core/rules/fuse/rules.h"
#include "core/tensor/statistics.h"

namespace lowerdeck {
namespace {

// y[c] = x[c] * factors[c] + offsets[c]
struct ChannelAffine {
  std::vector<float> factors;
  std::vector<float> offsets;
};

// The input that is not constant, for nn.Scale and for arithmetic with one constant.
ValueId affineDataOf(const Graph& graph, const Node& node) {
  if (node.as<nn::Scale>()) return node.input(0);
  const OnnxOp* op = matchOnnx(node);
  if (!op || node.inputs.size() != 2) return ValueId::None;
  const bool isFirstConstant = static_cast<bool>(graph.constant(node.input(0)));
  const bool isLinear = op->type == "Add" || op->type == "Sub" || op->type == "Mul" ||
                        (op->type == "Div" && !isFirstConstant);
  if (!isLinear || isFirstConstant == static_cast<bool>(graph.constant(node.input(1)))) {
    return ValueId::None;
  }
  return node.input(isFirstConstant ? 1 : 0);
}

Result<ChannelAffine> affineOf(const Graph& graph, const Node& node, ValueId data, int64_t axis) {
  const auto floatsAt = [&](size_t index) {
    return graph.constant(node.input(index)).load().toFloats();
  };
  if (const auto* scale = node.as<nn::Scale>()) {
    if (scale->axis != axis) {
      return fail("It scales axis {}, but the layer's channels are axis {}.", scale->axis, axis);
    }
    return ChannelAffine{floatsAt(1), floatsAt(2)};
  }

  const size_t index = node.input(0) == data ? 1 : 0;
  const int64_t rank = graph.type(data).rank();
  const int64_t channels = graph.shape(data)[axis];
  const Shape shape = paddedToRank(graph.shape(node.input(index)), rank);
  if (std::ssize(shape) != rank || elementCount(shape) != shape[axis] ||
      (shape[axis] != 1 && shape[axis] != channels)) {
    return fail("Its constant is {}, not one number for each channel.", shapeText(shape));
  }
  std::vector<float> numbers = floatsAt(index);
  numbers.resize(channels, numbers[0]);
  const std::string& type = node.as<OnnxOp>()->type;
  ChannelAffine affine{std::vector<float>(channels, 1), std::vector<float>(channels, 0)};
  for (int64_t c = 0; c < channels; ++c) {
    if (type == "Mul" || type == "Div") {
      affine.factors[c] = type == "Mul" ? numbers[c] : 1 / numbers[c];
    } else {
      affine.offsets[c] = type == "Sub" && index == 1 ? -numbers[c] : numbers[c];
      if (type == "Sub" && index == 0) affine.factors[c] = -1;
    }
  }
  return affine;
}

Constant scaledFilters(const Constant& weights, const std::vector<float>& factors) {
  return Constant::derived(ElementType::Float32, weights.shape(), [weights, factors] {
    std::vector<float> values = weights.load().toFloats();
    const size_t perFilter = values.size() / factors.size();
    for (size_t i = 0; i < values.size(); ++i) values[i] *= factors[i / perFilter];
    return Tensor::of(weights.shape(), values);
  });
}

}  // namespace

// Layer -> Scale, or Mul, Div, Add or Sub by a constant for each channel  =>  Layer
// (w x + b) f + o = (w f) x + (b f + o)
Outcome foldScaleIntoLayer(const Graph& graph, const Node& node, SharedWeights sharing) {
  const ValueId data = affineDataOf(graph, node);
  const std::optional<FusableLayer> layer = fusableLayerOf(graph, graph.producer(data));
  if (!layer) return noMatch();
  const Node& target = *layer->node;
  const ChannelAffine affine = TRY(affineOf(graph, node, data, layer->channelAxis));
  if (layer->activation != Activation::None) {
    return decline("The {} of '{}' comes between them.", nameOf(layer->activation), target.name);
  }
  TRY(requireSoleUser(graph, data, node));
  const Summary range = summarize(affine.factors);
  if (range.notFinite > 0 || range.finite == 0)
    return decline("It has a factor that is not finite.");

  std::vector<float> bias = TRY(biasOf(graph, target));
  for (size_t c = 0; c < bias.size(); ++c)
    bias[c] = bias[c] * affine.factors[c] + affine.offsets[c];
  PatchBuilder patch(graph, target);
  ValueIds inputs{target.input(0), target.input(1), patch.constant(Tensor::list(bias), "bias")};
  std::string what =
      fmt::format("The {} of '{}' are now {} bias of '{}'", countText(std::ssize(bias), "offset"),
                  node.name, target.hasInput(2) ? "part of the" : "the", target.name);
  if (range.min != 1 || range.max != 1) {
    const std::string copyNote = TRY(permissionToChangeWeights(graph, target, sharing));
    inputs[1] = patch.constant(scaledFilters(graph.constant(inputs[1]), affine.factors), "weight");
    what = fmt::format("Multiplied the {} of '{}' by factors from {:.3g} to {:.3g} and {} bias{}",
                       countText(std::ssize(bias), "filter"), target.name, range.min, range.max,
                       target.hasInput(2) ? "updated its" : "added a", copyNote);
  }
  patch.replace(node.output(), patch.rewrite(target.op, inputs));
  return patch.finish(Claim::Rounding, "{}.", what);
}

}  // namespace lowerdeck
