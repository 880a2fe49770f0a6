#include "core/quant/equalization/noise_model.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/quant/scales.h"
#include "core/quant/seen_channels.h"

namespace lowerdeck {
namespace {

double squared(double value) { return value * value; }

double spanOf(RealRange range) { return std::max(range.max, 0.0F) - std::min(range.min, 0.0F); }

double meanSquareOf(const Histogram& histogram) {
  double sum = 0;
  double count = 0;
  for (int64_t bin = 0; bin < std::ssize(histogram.counts()); ++bin) {
    const auto values = static_cast<double>(histogram.counts()[bin]);
    sum += values * squared(histogram.edge(bin) + histogram.binWidth() / 2);
    count += values;
  }
  return count > 0 ? sum / count : 0;
}

// Calibration has the mean square of the whole tensor; each channel's share follows its range.
std::vector<double> channelPowersOf(const ActivationStatistics& statistics) {
  std::vector<double> powers;
  powers.reserve(statistics.channels.size());
  for (const RealRange& range : statistics.channels) powers.push_back(squared(spanOf(range)));
  const double mean =
      std::reduce(powers.begin(), powers.end()) / static_cast<double>(powers.size());
  const double share = mean > 0 ? meanSquareOf(statistics.histogram) / mean : 0;
  for (double& power : powers) power *= share;
  return powers;
}

// A channel that is nearly silent is not so important that its range alone would say.
std::vector<double> importanceOf(const ActivationStatistics& statistics) {
  std::vector<double> spans(statistics.channels.size());
  std::ranges::transform(statistics.channels, spans.begin(), spanOf);
  const double least = nonZeroMedian(spans) / 2;
  for (double& span : spans) span = span > 0 ? 1 / squared(std::max(span, least)) : 0;
  return spans;
}

double codeStepsOf(ElementType element) {
  return static_cast<double>(rangeOf(element).max - rangeOf(element).min);
}

// It is int8 for a moment if its producer or any of its readers is.
ElementType narrowestTypeOf(const Graph& graph, ValueId id, const LayerSchemes& schemes) {
  const auto isInt8 = [&](NodeId node) {
    return schemes.contains(node) && schemes.at(node).activations == ActivationType::Int8;
  };
  return isInt8(graph.producer(id)->id) || std::ranges::any_of(graph.users(id), isInt8)
             ? ElementType::Int8
             : ElementType::Int16;
}

bool roundsAnew(const Graph& graph, const Node* node) {
  if (!node) return false;
  const OpCategory category = graph.describe(*node).category;
  return node->is(OpKind::Concat) || (category != OpCategory::Movement && !node->is(OpKind::Mean) &&
                                      category != OpCategory::Pool);
}

}  // namespace

NoiseModel::NoiseModel(const Graph& graph, const ChannelGroup& group,
                       const Calibration& calibration, const LayerSchemes& schemes)
    : gains_(group.pinned.size()) {
  const auto dataOf = [](const Node& layer) { return layer.input(layer.traits().filters->data); };
  const auto weightsOf = [&](const Node& layer) {
    return graph.constant(layer.input(FilterLayout::kFilters)).load();
  };
  for (const NodeId id : group.consumers) {
    const Node& layer = graph.node(id);
    addConsumer({FilterChannels::of(graph, layer), weightsOf(layer),
                 group.find(dataOf(layer))->factors,
                 channelPowersOf(calibration.values.at(dataOf(layer))),
                 importanceOf(calibration.values.at(layer.output())), schemes.at(id)});
  }
  for (const GroupValue& value : group.values) {
    if (!roundsAnew(graph, graph.producer(value.id))) continue;
    shared_.push_back({value.factors,
                       seenChannelRanges(graph, value.id, calibration.values.at(value.id)),
                       codeStepsOf(narrowestTypeOf(graph, value.id, schemes))});
  }
  for (const NodeId id : group.producers) {
    const Node& layer = graph.node(id);
    if (schemes.at(id).scales != WeightScales::PerTensor) continue;
    shared_.push_back({group.find(layer.output())->factors,
                       channelRanges(weightsOf(layer), layer.traits().filters->axis),
                       codeStepsOf(elementOf(schemes.at(id).weights)),
                       static_cast<double>(FilterChannels::of(graph, layer).columns()) *
                           meanSquareOf(calibration.values.at(dataOf(layer)).histogram)});
  }
}

void NoiseModel::addConsumer(Consumer consumer) {
  const std::span<const float> weights = consumer.weights.data<float>();
  consumer.channels.forEach([&](int64_t index, int64_t output, int64_t input) {
    gains_[consumer.factors[input]] += squared(weights[index]) * consumer.importance[output];
  });
  consumers_.push_back(std::move(consumer));
}

double NoiseModel::noiseWith(std::span<const double> factors) const {
  double noise = 0;
  for (const SharedStep& shared : shared_) noise += noiseOf(shared, factors);
  for (const Consumer& consumer : consumers_) noise += noiseOf(consumer, factors);
  return noise / 12;
}

double NoiseModel::noiseOf(const SharedStep& shared, std::span<const double> factors) const {
  double low = 0;
  double high = 0;
  double gain = 0;
  for (size_t c = 0; c < shared.factors.size(); ++c) {
    const double factor = factors[shared.factors[c]];
    low = std::min(low, factor * shared.ranges[c].min);
    high = std::max(high, factor * shared.ranges[c].max);
    gain += gains_[shared.factors[c]] / squared(factor);
  }
  return squared((high - low) / shared.steps) * shared.power * gain;
}

double NoiseModel::noiseOf(const Consumer& consumer, std::span<const double> factors) {
  const std::span<const float> weights = consumer.weights.data<float>();
  std::vector<double> largest(consumer.channels.outputs);
  std::vector<double> power(consumer.channels.outputs);
  const FilterChannels& channels = consumer.channels;
  std::vector<double> divisors(channels.columns());
  for (int64_t group = 0, output = 0; group < channels.groups; ++group) {
    double groupPower = 0;
    for (size_t column = 0; const int64_t input : channels.inputsOf(group)) {
      divisors[column] = factors[consumer.factors[input]];
      groupPower += consumer.inputPower[input] * squared(divisors[column++]);
    }
    for (; output < (group + 1) * (channels.outputs / channels.groups); ++output) {
      power[output] = groupPower;
      double most = 0;
      for (int64_t column = 0; column < channels.columns(); ++column) {
        // Only a weight that may be the largest is worth a division.
        const double size = std::abs(weights[channels.indexOf(output, column)]);
        if (size > 0.99 * most * divisors[column]) most = std::max(most, size / divisors[column]);
      }
      largest[output] = most;
    }
  }
  if (consumer.scheme.scales == WeightScales::PerTensor) {
    std::ranges::fill(largest, std::ranges::max(largest));
  }
  const auto highestCode = static_cast<double>(rangeOf(elementOf(consumer.scheme.weights)).max);
  double noise = 0;
  for (size_t output = 0; output < largest.size(); ++output) {
    noise += squared(largest[output] / highestCode) * power[output] * consumer.importance[output];
  }
  return noise;
}

double nonZeroMedian(std::vector<double> values) {
  std::erase(values, 0.0);
  if (values.empty()) return 0;
  const auto middle = values.begin() + (std::ssize(values) - 1) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

}  // namespace lowerdeck
