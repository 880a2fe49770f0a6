#pragma once

#include <optional>
#include <string>

#include "core/graph/graph.h"
#include "core/ops/nn/activation.h"
#include "core/rules/options.h"

namespace lowerdeck {

// A Conv, ConvTranspose or Dense node, as the rules that fold things into one see it. Its weights
// have output channels on axis 0 and the input channels of one group on axis 1.
struct FusableLayer {
  const Node* node = nullptr;
  Activation activation = Activation::None;
  int64_t groups = 1;
  int64_t channelAxis = 1;     // Of its input and its output.
  bool seesOnlyInput = false;  // No tap ever falls on padding or between inputs.
};

// `node` may be null.
std::optional<FusableLayer> fusableLayerOf(const Graph& graph, const Node* node);
Op withActivation(const Op& layer, Activation activation);

// Fails, with the other reader's name, unless `user` is the only one that reads the value.
Result<void> requireSoleUser(const Graph& graph, ValueId value, const Node& user);

// Fails unless the weights may be changed. If that takes a copy, gives the words that say so.
Result<std::string> permissionToChangeWeights(const Graph& graph, const Node& layer,
                                              SharedWeights sharing);
// The bias as float32, zeros if there is none. Fails if it is not constant.
Result<std::vector<float>> biasOf(const Graph& graph, const Node& layer);

}  // namespace lowerdeck
