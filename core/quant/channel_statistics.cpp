#include "core/quant/channel_statistics.h"

#include <algorithm>

#include <cmath>
#include "core/kernels/products.h"
#include "core/quant/layers.h"
#include "core/quant/scales.h"
#include "core/tensor/movement.h"
#include "core/tensor/quantize.h"
#include "core/tensor/statistics.h"

namespace lowerdeck {
namespace {

constexpr double kOutlierRatio = 10;
constexpr double kNearDeadRatio = 0.01;

Tensor realsOf(const Tensor& stored, const QuantParams& quant) {
  return isFloat(stored.element()) ? cast(stored, ElementType::Float32) : dequantize(stored, quant);
}

// A layer's filters, loaded.
struct StoredFilters {
  FilterLayout layout;
  QuantParams quant;
  Tensor codes;
  std::optional<Tensor> floats;
  Tensor reals = realsOf(codes, quant);

  int64_t channels() const { return codes.shape()[layout.axis]; }
  Tensor channelOf(const Tensor& tensor, int64_t channel) const {
    return sliceAxis(tensor, layout.axis, channel, 1);
  }
  ChannelWeights weightsOf(int64_t channel) const {
    return {floats ? channelOf(*floats, channel).toFloats() : std::vector<float>(),
            channelOf(reals, channel).toFloats()};
  }
};

std::optional<Tensor> floatsBehind(const Value& filters, const Graph& floatGraph) {
  if (!filters.derivation) return std::nullopt;
  const Value* original = floatGraph.findValue(filters.derivation->from);
  if (!original || !original->constant || original->type.quant) return std::nullopt;
  const Permutation& permutation = filters.derivation->permutation;
  const Tensor floats = original->constant.load();
  return (permutation.empty() ? floats : transpose(floats, permutation))
      .reshaped(filters.type.shape);
}

std::optional<StoredFilters> loadFilters(const Graph& graph, const Node& node,
                                         const Graph& floatGraph) {
  const Value* filters = storedFiltersOf(graph, node);
  if (!filters) return std::nullopt;
  const FilterLayout layout = *node.traits().filters;
  const TensorType& type = filters->type;
  const bool isCoded = type.quant && checkQuantParams(type) &&
                       (!type.quant->perChannel() || type.quant->axis == layout.axis);
  if (!isCoded && type.element != ElementType::Float16) return std::nullopt;
  return StoredFilters{layout, type.quant.value_or(QuantParams{{1}, {0}}), filters->constant.load(),
                       floatsBehind(*filters, floatGraph)};
}

// The channels whose scale is coarser than their float weights need.
std::vector<bool> widenedChannels(const StoredFilters& filters, std::span<const RealRange> ranges) {
  std::vector<bool> widened(ranges.size());
  if (!filters.floats || isFloat(filters.codes.element()) || filters.quant.inBlocks() ||
      filters.quant.codes)
    return widened;
  const bool isSymmetric =
      std::ranges::count(filters.quant.zeroPoints, 0) == std::ssize(filters.quant.zeroPoints);
  const FilterFormat format{
      .element = filters.codes.element(),
      .symmetry = isSymmetric ? WeightSymmetry::Symmetric : WeightSymmetry::Asymmetric};
  const RealRange all = joinedRange(ranges);
  for (int64_t c = 0; c < std::ssize(ranges); ++c) {
    widened[c] = filters.quant.scale(c) >
                 format.codesFor(filters.quant.perChannel() ? ranges[c] : all).scale();
  }
  return widened;
}

template <class T>
T medianOf(std::vector<T> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

double reachOf(const Tensor& codes, IntegerRange range) {
  const int64_t middle = (range.min + range.max + 1) / 2;
  float farthest = 0;
  for (const float code : codes.toFloats())
    farthest = std::max(farthest, std::abs(code - static_cast<float>(middle)));
  return std::min(farthest / static_cast<double>(std::max<int64_t>(range.max - middle, 1)), 1.0);
}

ChannelNote noteOf(float magnitude, float medianMagnitude, bool isWidened) {
  if (magnitude == 0) return ChannelNote::Dead;
  if (isWidened) return ChannelNote::Widened;
  if (medianMagnitude == 0) return ChannelNote::None;
  if (magnitude >= kOutlierRatio * medianMagnitude) return ChannelNote::Outlier;
  return magnitude <= kNearDeadRatio * medianMagnitude ? ChannelNote::NearDead : ChannelNote::None;
}

void addBiasAndMultipliers(const Graph& graph, const Node& node, const StoredFilters& filters,
                           std::vector<ChannelStatistics>& channels) {
  const std::optional<QuantParams>& input = graph.type(node.input(filters.layout.data)).quant;
  const std::optional<QuantParams>& output = graph.type(node.output()).quant;
  if (!input || !output || filters.quant.inBlocks()) return;
  const Constant bias = graph.constant(node.input(filters.layout.bias));
  const Ints biasCodes = bias ? bias.load().toInts() : Ints();
  for (int64_t c = 0; c < std::ssize(channels); ++c) {
    const kernels::Multiplier multiplier =
        kernels::channelMultiplier(input->scale(), filters.quant.scale(c), output->scale());
    channels[c].multiplier = multiplier.value;
    channels[c].shift = multiplier.shift;
    if (c < std::ssize(biasCodes)) channels[c].bias = biasCodes[c];
  }
}

}  // namespace

std::string_view nameOf(ChannelNote note) {
  constexpr std::array kNames = {"", "outlier", "near dead", "dead", "widened"};
  return kNames.at(static_cast<size_t>(note));
}

std::vector<ChannelStatistics> channelStatistics(const Graph& graph, NodeId node,
                                                 const Graph& floatGraph) {
  const std::optional<StoredFilters> filters = loadFilters(graph, graph.node(node), floatGraph);
  if (!filters) return {};
  const Tensor reals = filters->floats.value_or(filters->reals);
  const std::vector<float> magnitudes = largestMagnitudes(reals, filters->layout.axis);
  const std::vector<RealRange> ranges = channelRanges(reals, filters->layout.axis);
  const std::vector<bool> widened = widenedChannels(*filters, ranges);
  const float medianMagnitude = medianOf(magnitudes);
  const double medianScale = medianOf(filters->quant.scales);

  const Shape& shape = filters->codes.shape();
  std::vector<ChannelStatistics> channels(filters->channels());
  for (int64_t c = 0; c < std::ssize(channels); ++c) {
    ChannelStatistics& channel = channels[c];
    const int64_t pair = filters->quant.pairAt(shape, c * stridesOf(shape)[filters->layout.axis]);
    channel.scale = filters->quant.scales[pair];
    // An offset is shown as the nearest code.
    const double steps = -filters->quant.realOf(pair, 0) / double{channel.scale};
    channel.zeroPoint = std::llround(std::clamp(steps, -1e9, 1e9));
    channel.timesMedian = channel.scale / medianScale;
    if (!isFloat(filters->codes.element()))
      channel.rangeUsed = reachOf(filters->channelOf(filters->codes, c),
                                  filters->quant.codesIn(filters->codes.element()));
    channel.range = ranges[c];
    if (filters->floats && magnitudes[c] > 0) {
      const ChannelWeights weights = filters->weightsOf(c);
      channel.sqnrDb = difference(weights.original, weights.dequantized).sqnrDb();
    }
    channel.note = noteOf(magnitudes[c], medianMagnitude, widened[c]);
  }
  addBiasAndMultipliers(graph, graph.node(node), *filters, channels);
  return channels;
}

ChannelWeights channelWeights(const Graph& graph, NodeId node, int64_t channel,
                              const Graph& floatGraph) {
  const std::optional<StoredFilters> filters = loadFilters(graph, graph.node(node), floatGraph);
  if (!filters || channel < 0 || channel >= filters->channels()) return {};
  return filters->weightsOf(channel);
}

}  // namespace lowerdeck
