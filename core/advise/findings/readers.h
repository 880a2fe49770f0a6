#pragma once

#include <vector>

#include "core/project/conversion.h"

namespace lowerdeck::findings {

// The float weights of a convolution or dense layer, by channel.
struct FilterProfile {
  std::vector<double> outputPeaks;  // The largest magnitude among an output channel's weights.
  std::vector<double> inputPeaks;   // The same for those that read an input channel.
  std::vector<double> inputPowers;  // The sum of their squares.
  bool sharesScales = false;        // The weights for different input channels have one scale.
};
using FilterProfiles = std::unordered_map<NodeId, FilterProfile>;

// Of the nodes of a conversion's result that have quantized filters.
FilterProfiles filterProfilesOf(const Conversion& conversion);

// A layer that weighs the channels of a value, perhaps after pooling, flattening and the like.
struct Reader {
  const Node* node = nullptr;
  std::vector<double> peaks;  // One for each channel of the value.
  std::vector<double> powers;
  bool sharesScales = false;
};

// The nearest ones, as far as the channels can be followed.
std::vector<Reader> readersOf(const Graph& graph, const FilterProfiles& profiles, ValueId value);

// Whether channel c of the node's output comes from channel c of this input alone.
bool keepsChannels(const Graph& graph, const Node& node, ValueId input);

}  // namespace lowerdeck::findings
