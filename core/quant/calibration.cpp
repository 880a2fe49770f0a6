#include "core/quant/calibration.h"

#include <cmath>
#include <numeric>

#include "core/formats/samples/sample_set.h"
#include "core/quant/scales.h"
#include "core/run/float_engine.h"
#include "core/tensor/simd/float_loops.h"
#include "core/tensor/statistics.h"

namespace lowerdeck {
namespace {

// What one value held in one sample.
struct ValueStatistics {
  ValueId id;
  ActivationStatistics statistics;
  std::vector<float> uncounted;  // Its elements, where those take less room than their histogram.
};
using SampleStatistics = std::vector<ValueStatistics>;

// In execution order, so that the first bad value that is found is where the trouble starts.
ValueIds floatActivationsOf(const Graph& graph) {
  ValueIds ids;
  for (const Node* node : graph.executionOrder()) {
    for (const ValueId id : node->outputs) {
      if (id != ValueId::None && graph.type(id).element == ElementType::Float32) ids.push_back(id);
    }
  }
  return ids;
}

// The range of each index of the last axis; nothing if a value is not finite.
std::optional<std::vector<RealRange>> lastAxisRanges(const Tensor& tensor) {
  constexpr float kFar = std::numeric_limits<float>::infinity();
  const auto channels = static_cast<size_t>(tensor.rank() > 0 ? tensor.shape().back() : 1);
  // Enough pixels side by side to fill whole blocks.
  const size_t width = std::lcm(channels, simd::kBlockSize);
  const std::span<const float> values = tensor.data<float>();
  const std::span<const float> blocks = simd::wholeBlocksOf(values);
  std::vector<float> mins(std::min(width, blocks.size()), kFar);
  std::vector<float> maxes(mins.size(), -kFar);
  if (!simd::widenByBlocks(blocks, mins, maxes)) return std::nullopt;

  std::vector<RealRange> ranges(channels, {kFar, -kFar});
  const auto widen = [&](size_t index, float min, float max) {
    RealRange& range = ranges[index % channels];
    range = {std::min(range.min, min), std::max(range.max, max)};
  };
  for (size_t i = 0; i < mins.size(); ++i) widen(i, mins[i], maxes[i]);
  for (size_t i = blocks.size(); i < values.size(); ++i) {
    if (!std::isfinite(values[i])) return std::nullopt;
    widen(i, values[i], values[i]);
  }
  return ranges;
}

Result<void> measure(const Graph& graph, ValueId id, const Tensor& tensor,
                     SampleStatistics& statistics) {
  if (tensor.element() != ElementType::Float32 || tensor.size() == 0) return {};
  std::optional<std::vector<RealRange>> channels = lastAxisRanges(tensor);
  if (!channels) {
    const Node* layer = graph.producer(id);
    return fail(
        "{} of the {} values of {} '{}' are NaN or infinite, so no range holds them. Check "
        "the sample and its preprocessing.",
        summarize(tensor.data<float>()).notFinite, tensor.size(), layer ? "layer" : "input",
        layer ? layer->name : graph.value(id).name);
  }
  const auto [min, max] = joinedRange(*channels);
  const std::span<const float> values = tensor.data<float>();
  const bool isFew = std::ssize(values) <= Histogram::kMaxBins;
  statistics.push_back(
      {id,
       {min, max, isFew ? Histogram() : Histogram(values, min, max), std::move(*channels)},
       isFew ? std::vector(values.begin(), values.end()) : std::vector<float>()});
  return {};
}

Result<SampleStatistics> measureSample(const Graph& graph, const FloatEngine& engine,
                                       const ValueIds& activations,
                                       const std::vector<Tensor>& inputs) {
  SampleStatistics statistics;
  for (size_t i = 0; i < inputs.size(); ++i) {
    TRY(measure(graph, graph.inputs()[i].value, inputs[i], statistics));
  }
  const std::vector<Tensor> tensors = TRY(engine.run(inputs));
  for (size_t i = 0; i < tensors.size(); ++i) {
    TRY(measure(graph, activations[i], tensors[i], statistics));
  }
  return statistics;
}

void mergeSample(const SampleStatistics& sample, Calibration& calibration) {
  ++calibration.sampleCount;
  for (const auto& [id, more, uncounted] : sample) {
    const auto [entry, isFirst] = calibration.values.try_emplace(id, more);
    ActivationStatistics& total = entry->second;
    if (!uncounted.empty()) total.histogram.add(uncounted, more.min, more.max);
    if (isFirst) continue;
    total.min = std::min(total.min, more.min);
    total.max = std::max(total.max, more.max);
    total.histogram.merge(more.histogram);
    for (size_t c = 0; c < std::min(total.channels.size(), more.channels.size()); ++c) {
      total.channels[c] = total.channels[c].joined(more.channels[c]);
    }
  }
}

}  // namespace

Result<Calibration> calibrate(const Graph& graph, const SampleSet& samples, const Task& task) {
  ValueIds activations = floatActivationsOf(graph);
  // An engine needs something to give, and a lone ARG_MAX gives no float.
  if (activations.empty()) activations.push_back(graph.outputs().at(0).value);
  const FloatEngine engine = TRY(FloatEngine::createFast(graph, activations));

  Calibration calibration{.notes = samples.notes()};
  TRY(forEachInOrder(task, "Calibrating", samples.size(), [&](int64_t index) -> Result<Merge> {
    const std::vector<Tensor> inputs = TRY(samples.load(index));
    SampleStatistics statistics = TRY(measureSample(graph, engine, activations, inputs)
                                          .context("calibration sample {}", samples.name(index)));
    return Merge([&, sample = std::move(statistics)] { mergeSample(sample, calibration); });
  }));
  return calibration;
}

}  // namespace lowerdeck
