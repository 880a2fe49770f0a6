#include "core/base/text.h"
#include "core/graph/patch_builder.h"
#include "core/ops/nn/scale.h"
#include "core/rules/fuse/layer.h"
#include "core/rules/fuse/rules.h"

namespace lowerdeck {
namespace {

// Calls visit(filter, inputChannel, weight&) for every weight.
template <class Visit>
void forEachWeight(std::vector<float>& values, const Shape& shape, int64_t groups,
                   const Visit& visit) {
  const Ints strides = stridesOf(shape);
  for (int64_t i = 0; i < std::ssize(values); ++i) {
    const int64_t filter = i / strides[0];
    const int64_t group = filter / (shape[0] / groups);
    visit(filter, group * shape[1] + i / strides[1] % shape[1], values[i]);
  }
}

std::optional<FusableLayer> layerReading(const Graph& graph, ValueId data) {
  for (const NodeId id : graph.users(data)) {
    const std::optional<FusableLayer> layer = fusableLayerOf(graph, &graph.node(id));
    if (layer && layer->node->input(0) == data) return layer;
  }
  return std::nullopt;
}

}  // namespace

// Scale -> Layer  =>  Layer
// w (x f + o) + b = (w f) x + (w o + b), unless taps fall on padding, which gets no offset.
Outcome foldScaleIntoNextLayer(const Graph& graph, const Node& node, SharedWeights sharing) {
  const auto* scale = node.as<nn::Scale>();
  if (!scale) return noMatch();
  const std::optional<FusableLayer> layer = layerReading(graph, node.output());
  if (!layer) {
    if (fusableLayerOf(graph, graph.producer(node.input(0)))) return noMatch();
    return decline("There is no convolution or dense layer next to it.");
  }
  const Node& target = *layer->node;
  if (scale->axis != layer->channelAxis) {
    return decline("It scales axis {}, but the channels of '{}' are axis {}.", scale->axis,
                   target.name, layer->channelAxis);
  }
  TRY(requireSoleUser(graph, node.output(), target));
  const std::vector<float> factors = graph.constant(node.input(1)).load().toFloats();
  const std::vector<float> offsets = graph.constant(node.input(2)).load().toFloats();
  if (!layer->seesOnlyInput && offsets != std::vector<float>(offsets.size())) {
    return decline("'{}' reads zeros around or between its inputs, which must not get the offsets.",
                   target.name);
  }
  const std::string copyNote = TRY(permissionToChangeWeights(graph, target, sharing));

  const Constant weights = graph.constant(target.input(1));
  const int64_t groups = layer->groups;
  const std::vector<float> oldBias = TRY(biasOf(graph, target));
  std::vector<double> bias(oldBias.begin(), oldBias.end());
  std::vector<float> values = weights.load().toFloats();
  forEachWeight(values, weights.shape(), groups,
                [&](int64_t filter, int64_t channel, float weight) {
                  bias[filter] += static_cast<double>(weight) * offsets[channel];
                });
  const Constant scaled = Constant::derived(ElementType::Float32, weights.shape(), [=] {
    std::vector<float> result = weights.load().toFloats();
    forEachWeight(result, weights.shape(), groups,
                  [&](int64_t, int64_t channel, float& weight) { weight *= factors[channel]; });
    return Tensor::of(weights.shape(), result);
  });

  PatchBuilder patch(graph, target);
  const ValueIds inputs{node.input(0), patch.constant(scaled, "weight"),
                        patch.constant(cast(Tensor::list(bias), ElementType::Float32), "bias")};
  patch.replace(target.output(), patch.rewrite(target.op, inputs));
  return patch.finish(Claim::Rounding,
                      "Folded the factors and offsets of '{}' into the {} of '{}'{}.", node.name,
                      countText(std::ssize(factors), "input channel"), target.name, copyNote);
}

}  // namespace lowerdeck
