#include "core/rules/fuse/layer.h"
#include "core/base/text.h"
#include "core/ops/nn/conv.h"
#include "core/ops/nn/conv_transpose.h"
#include "core/ops/nn/dense.h"

namespace lowerdeck {

std::optional<FusableLayer> fusableLayerOf(const Graph& graph, const Node* node) {
  if (!node || node->output() == ValueId::None ||
      graph.type(node->output()).element != ElementType::Float32) {
    return std::nullopt;
  }
  if (const auto* conv = node->as<nn::Conv>()) {
    return FusableLayer{node, conv->activation, conv->groups, 1, !conv->window.isPadded()};
  }
  if (const auto* transposed = node->as<nn::ConvTranspose>()) {
    return FusableLayer{node, transposed->activation, transposed->groups, 1, false};
  }
  if (const auto* dense = node->as<nn::Dense>()) {
    return FusableLayer{node, dense->activation, 1, graph.type(node->output()).rank() - 1, true};
  }
  return std::nullopt;
}

Op withActivation(const Op& layer, Activation activation) {
  const auto changed = [&](auto op) {
    op.activation = activation;
    return Op(op);
  };
  if (const auto* conv = layer.as<nn::Conv>()) return changed(*conv);
  if (const auto* transposed = layer.as<nn::ConvTranspose>()) return changed(*transposed);
  CHECK(layer.as<nn::Dense>() != nullptr);
  return changed(*layer.as<nn::Dense>());
}

Result<void> requireSoleUser(const Graph& graph, ValueId value, const Node& user) {
  const std::string& producer = graph.producer(value)->name;
  if (graph.isOutput(value))
    return fail("The output of '{}' is also an output of the model.", producer);
  for (const NodeId other : graph.users(value)) {
    if (other != user.id) {
      return fail("The output of '{}' is also read by '{}'.", producer, graph.node(other).name);
    }
  }
  return {};
}

Result<std::string> permissionToChangeWeights(const Graph& graph, const Node& layer,
                                              SharedWeights sharing) {
  constexpr int64_t kBalancedUsers = 4;
  const Constant weights = graph.constant(layer.input(1));
  if (!weights) return fail("The weights of '{}' are computed at run time.", layer.name);
  if (graph.type(layer.input(1)).quant)
    return fail("The weights of '{}' are packed, and keep their codes.", layer.name);
  const int64_t users = graph.useCount(layer.input(1));
  if (users == 1) return "";
  if (sharing == SharedWeights::Smallest ||
      (sharing == SharedWeights::Balanced && users > kBalancedUsers)) {
    return fail(
        "{} nodes share the weights of '{}', and a copy would add {}. Set shared weights to "
        "'fastest' to copy them.",
        users, layer.name, bytesText(weights.byteSize()));
  }
  return fmt::format(", in a copy of its shared weights that adds {}",
                     countText(weights.byteSize(), "byte"));
}

Result<std::vector<float>> biasOf(const Graph& graph, const Node& layer) {
  if (!layer.hasInput(2)) return std::vector<float>(graph.shape(layer.input(1))[0]);
  const Constant bias = graph.constant(layer.input(2));
  if (!bias) return fail("The bias of '{}' is computed at run time.", layer.name);
  return bias.load().toFloats();
}

}  // namespace lowerdeck
