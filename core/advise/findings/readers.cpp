#include "core/advise/findings/readers.h"

#include <algorithm>
#include <cmath>
#include <deque>

#include "core/advise/findings/mixed_engine.h"

namespace lowerdeck::findings {
namespace {

constexpr int kMostNodesToAReader = 12;

FilterProfile filterProfileOf(const Tensor& weights, int64_t outputAxis, bool perChannel) {
  const int64_t outputs = weights.shape()[outputAxis];
  const int64_t inputs = weights.shape().back();
  const bool depthwise = outputAxis == weights.rank() - 1;
  const int64_t rowsPerOutput = weights.size() / inputs / (depthwise ? 1 : outputs);
  FilterProfile profile{std::vector<double>(outputs), std::vector<double>(inputs),
                        std::vector<double>(inputs), !depthwise || !perChannel};
  const std::span<const float> values = weights.data<float>();
  for (int64_t row = 0; row * inputs < weights.size(); ++row) {
    for (int64_t column = 0; column < inputs; ++column) {
      const double magnitude = std::abs(values[row * inputs + column]);
      double& outputPeak = profile.outputPeaks[depthwise ? column : row / rowsPerOutput];
      outputPeak = std::max(outputPeak, magnitude);
      profile.inputPeaks[column] = std::max(profile.inputPeaks[column], magnitude);
      profile.inputPowers[column] += magnitude * magnitude;
    }
  }
  return profile;
}

// Element e of the value belongs to channel e / stride % channels.
struct ChannelPath {
  ValueId value = ValueId::None;
  int64_t stride = 1;
};

std::optional<ChannelPath> pathThrough(const Graph& graph, const Node& node, ChannelPath path,
                                       int64_t channels) {
  const OpKind kind = node.kind();
  if (kind == OpKind::Reshape || graph.describe(node).category == OpCategory::Conversion) {
    return ChannelPath{node.output(), path.stride};
  }
  const Shape& shape = graph.shape(path.value);
  if (kind == OpKind::Transpose && graph.constant(node.input(1))) {
    const Ints order = graph.constant(node.input(1)).load().toInts();
    for (size_t axis = 0; axis < order.size() && isPermutation(order); ++axis) {
      if (shape[order[axis]] == channels && stridesOf(shape)[order[axis]] == path.stride) {
        return ChannelPath{node.output(), stridesOf(graph.shape(node.output()))[axis]};
      }
    }
  }
  // A factor would change how much each channel counts.
  if (kind == OpKind::Mul && (graph.constant(node.input(0)) || graph.constant(node.input(1))))
    return std::nullopt;
  if (path.stride != 1 || !keepsChannels(graph, node, path.value)) return std::nullopt;
  return ChannelPath{node.output()};
}

std::optional<Reader> readerAt(const Graph& graph, const Node& node, const FilterProfile& profile,
                               ChannelPath path, int64_t channels) {
  const int64_t columns = std::ssize(profile.inputPeaks);
  const bool dense = graph.describe(node).category == OpCategory::Dense;
  if (columns % (path.stride * channels) != 0 ||
      (!dense && columns != graph.shape(path.value).back())) {
    return std::nullopt;
  }
  Reader reader{&node, std::vector<double>(channels), std::vector<double>(channels),
                profile.sharesScales};
  for (int64_t column = 0; column < columns; ++column) {
    const int64_t channel = column / path.stride % channels;
    reader.peaks[channel] = std::max(reader.peaks[channel], profile.inputPeaks[column]);
    reader.powers[channel] += profile.inputPowers[column];
  }
  return reader;
}

}  // namespace

FilterProfiles filterProfilesOf(const Conversion& conversion) {
  const Graph& graph = conversion.timeline.result();
  FilterProfiles profiles;
  for (const Node* node : graph.nodes()) {
    const std::optional<FilterLayout> layout = node->traits().filters;
    const ValueId filters = node->input(FilterLayout::kFilters);
    if (!layout || !graph.constant(filters) || !graph.type(filters).quant ||
        graph.constant(filters).size() == 0) {
      continue;
    }
    profiles[node->id] =
        filterProfileOf(exactOperand(conversion, *node, FilterLayout::kFilters).load(),
                        layout->axis, graph.type(filters).quant->scales.size() > 1);
  }
  return profiles;
}

bool keepsChannels(const Graph& graph, const Node& node, ValueId input) {
  const Shape& from = graph.shape(input);
  const Shape& to = graph.shape(node.output());
  if (from.empty() || to.empty() || from.back() != to.back()) return false;
  const OpKind kind = node.kind();
  if (node.traits().filters) return kind == OpKind::DepthwiseConv;
  return kind != OpKind::MatMul && kind != OpKind::Softmax && kind != OpKind::Transpose;
}

std::vector<Reader> readersOf(const Graph& graph, const FilterProfiles& profiles, ValueId value) {
  if (graph.shape(value).empty()) return {};
  const int64_t channels = graph.shape(value).back();
  std::vector<Reader> readers;
  std::set<NodeId> seen;
  for (std::deque<ChannelPath> open{{value}}; !open.empty(); open.pop_front()) {
    const ChannelPath path = open.front();
    for (const NodeId id : graph.users(path.value)) {
      if (std::ssize(seen) >= kMostNodesToAReader) return readers;
      const Node& node = graph.node(id);
      if (!seen.insert(id).second || node.output() == ValueId::None) continue;
      if (const auto profile = profiles.find(id); profile != profiles.end()) {
        if (auto reader = readerAt(graph, node, profile->second, path, channels)) {
          readers.push_back(std::move(*reader));
        }
      } else if (const auto next = pathThrough(graph, node, path, channels)) {
        open.push_back(*next);
      }
    }
  }
  return readers;
}

}  // namespace lowerdeck::findings
