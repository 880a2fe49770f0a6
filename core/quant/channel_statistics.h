#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "core/graph/graph.h"
#include "core/quant/scheme.h"

namespace lowerdeck {

enum class ChannelNote {
  None,
  Outlier,   // Its weights are 10 or more times as large as the median channel's.
  NearDead,  // They are 100 or more times as small.
  Dead,      // They are all zero.
  Widened,   // Its scale is larger than its weights need, so that its bias fits.
};
std::string_view nameOf(ChannelNote note);  // "", "outlier", "near dead", "dead", "widened"

// One output channel of a quantized convolution or dense layer. float16 weights have scale 1, and
// a layer with float activations has no integer bias and no multiplier.
struct ChannelStatistics {
  float scale = 0;  // Of its first block, if it has several.
  int64_t zeroPoint = 0;
  double timesMedian = 0;  // Its scale over the layer's median scale.
  double rangeUsed = 0;    // How far its codes go from the middle of their range, from 0 to 1.
  int64_t bias = 0;        // As stored.
  // The device rescales its sums by multiplier * 2^(shift - 31).
  int32_t multiplier = 0;
  int shift = 0;
  std::optional<double> sqnrDb;  // Of its weights; missing if the float ones are unknown or zero.
  RealRange range;               // Of its weights: the float ones, if they are known.
  ChannelNote note = ChannelNote::None;
};

// In both functions `floatGraph` is the graph from before quantization. For a model that came
// quantized, pass `graph` again.

// Empty unless the node has constant quantized or float16 filters.
std::vector<ChannelStatistics> channelStatistics(const Graph& graph, NodeId node,
                                                 const Graph& floatGraph);

// One channel's weights, in the order in which they are stored.
struct ChannelWeights {
  std::vector<float> original;  // Empty if they are unknown.
  std::vector<float> dequantized;
};
ChannelWeights channelWeights(const Graph& graph, NodeId node, int64_t channel,
                              const Graph& floatGraph);

}  // namespace lowerdeck
