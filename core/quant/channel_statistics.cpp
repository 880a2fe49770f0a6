#include "core/quant/channel_statistics.h"

#include <algorithm>

#include "core/quant/scales.h"
#include "core/run/device/filters.h"
#include "core/tensor/movement.h"
#include "core/tensor/quantize.h"
#include "core/tensor/statistics.h"

namespace lowerdeck {
namespace {

constexpr double kOutlierRatio = 10;
constexpr double kNearDeadRatio = 0.01;

// A layer's filters, loaded.
struct StoredFilters {
  tfl::Builtin builtin;
  device::FilterLayout layout;
  QuantParams quant;
  Tensor codes;
  std::optional<Tensor> floats;

  int64_t channels() const { return codes.shape()[layout.axis]; }
  Tensor channelOf(const Tensor& tensor, int64_t channel) const {
    return sliceAxis(tensor, layout.axis, channel, 1);
  }
  ChannelWeights weightsOf(int64_t channel) const {
    const QuantParams own{{quant.scale(channel)}, {quant.zeroPoint(channel)}};
    return {floats ? channelOf(*floats, channel).toFloats() : std::vector<float>(),
            dequantize(channelOf(codes, channel), own).toFloats()};
  }
};

std::optional<Tensor> floatsBehind(const Value& filters, const Graph& floatGraph) {
  if (!filters.derivation) return std::nullopt;
  const Value* original = floatGraph.findValue(filters.derivation->from);
  if (!original || !original->constant || original->type.quant) return std::nullopt;
  const Permutation& permutation = filters.derivation->permutation;
  const Tensor floats = original->constant.load();
  return permutation.empty() ? floats : transpose(floats, permutation);
}

std::optional<StoredFilters> storedFiltersOf(const Graph& graph, const Node& node,
                                             const Graph& floatGraph) {
  const std::optional<device::FilterLayout> layout = device::filterLayoutOf(node.op);
  if (!layout || !graph.constant(node.input(device::FilterLayout::kFilters))) return std::nullopt;
  const Value& filters = graph.value(node.input(device::FilterLayout::kFilters));
  const TensorType& type = filters.type;
  if (!type.quant || type.rank() <= layout->axis || filters.constant.size() == 0 ||
      !checkQuantParams(type) || (type.quant->perChannel() && type.quant->axis != layout->axis)) {
    return std::nullopt;
  }
  return StoredFilters{*tfl::builtinOf(node.op), *layout, *type.quant, filters.constant.load(),
                       floatsBehind(filters, floatGraph)};
}

template <class T>
T medianOf(std::vector<T> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

int64_t distinctCount(Ints codes) {
  std::ranges::sort(codes);
  return std::unique(codes.begin(), codes.end()) - codes.begin();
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
  if (!input || !output) return;
  const Constant bias = graph.constant(node.input(filters.layout.bias));
  const Ints biasCodes = bias ? bias.load().toInts() : Ints();
  for (int64_t c = 0; c < std::ssize(channels); ++c) {
    const kernels::Multiplier multiplier = device::filterMultiplier(
        filters.builtin, input->scale(), filters.quant, c, output->scale());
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
  const std::optional<StoredFilters> filters = storedFiltersOf(graph, graph.node(node), floatGraph);
  if (!filters) return {};
  const std::vector<float> magnitudes = largestMagnitudes(
      filters->floats ? *filters->floats : dequantize(filters->codes, filters->quant),
      filters->layout.axis);
  const float medianMagnitude = medianOf(magnitudes);
  const double medianScale = medianOf(filters->quant.scales);

  std::vector<ChannelStatistics> channels(filters->channels());
  for (int64_t c = 0; c < std::ssize(channels); ++c) {
    ChannelStatistics& channel = channels[c];
    channel.scale = filters->quant.scale(c);
    channel.zeroPoint = filters->quant.zeroPoint(c);
    channel.timesMedian = channel.scale / medianScale;
    channel.codesUsed = distinctCount(filters->channelOf(filters->codes, c).toInts());
    const bool isOurs = filters->floats.has_value();
    if (isOurs && magnitudes[c] > 0) {
      const ChannelWeights weights = filters->weightsOf(c);
      channel.sqnrDb = difference(weights.original, weights.dequantized).sqnrDb();
    }
    const bool isWidened = isOurs && channel.scale > magnitudes[c] / kLargestWeightCode;
    channel.note = noteOf(magnitudes[c], medianMagnitude, isWidened);
  }
  addBiasAndMultipliers(graph, graph.node(node), *filters, channels);
  return channels;
}

ChannelWeights channelWeights(const Graph& graph, NodeId node, int64_t channel,
                              const Graph& floatGraph) {
  const std::optional<StoredFilters> filters = storedFiltersOf(graph, graph.node(node), floatGraph);
  if (!filters || channel < 0 || channel >= filters->channels()) return {};
  return filters->weightsOf(channel);
}

}  // namespace lowerdeck
