#include "core/quant/calibration.h"

#include <cmath>
#include <numeric>

#include <algorithm>
#include "core/backends/backends.h"
#include "core/measure/states.h"
#include "core/quant/calibration_extremes.h"
#include "core/quant/scales.h"
#include "core/samples/sample_set.h"
#include "core/tensor/simd/float_loops.h"
#include "core/tensor/statistics.h"

namespace lowerdeck {
namespace {

enum class CalibrationDetail { Extremes, Histograms };

// What one value held in one sample.
struct ValueStatistics {
  ValueId id;
  ActivationStatistics statistics;
  std::vector<float> uncounted;  // Its elements, where those take less room than their histogram.
};
using SampleStatistics = std::vector<ValueStatistics>;

// In execution order, so that the first bad value that is found is where the trouble starts.
ValueIds floatActivationsOf(const Graph& graph) {
  ValueIds ids = computedValuesOf(graph);
  std::erase_if(ids, [&](ValueId id) { return graph.type(id).element != ElementType::Float32; });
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
  const auto widen = [&](size_t channel, float min, float max) {
    RealRange& range = ranges[channel];
    range = {std::min(range.min, min), std::max(range.max, max)};
  };
  for (size_t first = 0; first < mins.size(); first += channels) {
    for (size_t c = 0; c < std::min(channels, mins.size() - first); ++c) {
      widen(c, mins[first + c], maxes[first + c]);
    }
  }
  for (size_t i = blocks.size(); i < values.size(); ++i) {
    if (!std::isfinite(values[i])) return std::nullopt;
    widen(i % channels, values[i], values[i]);
  }
  return ranges;
}

// The length of the rows in which a softmax reads the value, if nothing else does; or 0.
int64_t softmaxRowOf(const Graph& graph, ValueId id) {
  const Node* reader = graph.soleUser(id);
  if (!reader || graph.shape(id).empty()) return 0;
  if (reader->is(OpKind::Reshape)) return softmaxRowOf(graph, reader->output());
  return reader->is(OpKind::Softmax) && reader->traits().beta == 1 ? graph.shape(id).back() : 0;
}

// Scores far below the best of their row have no weight, and a best one far above the second has
// all of it. So the former may be raised and the latter lowered.
RealRange seenBySoftmaxIn(std::span<const float> scores, int64_t width) {
  // All others together then weigh less than half a step of 1/256.
  const float reach = std::log(512.0F * static_cast<float>(width - 1));
  RealRange seen;
  for (auto row = scores.begin(); row != scores.end(); row += width) {
    float best = std::numeric_limits<float>::lowest();
    float second = best;
    for (const float score : std::span(row, row + width)) {
      second = std::max(second, std::min(score, best));
      best = std::max(best, score);
    }
    seen = seen.joined({std::min(best - reach, second), second + reach});
  }
  return seen;
}

void measure(ValueId id, const Tensor& tensor, CalibrationDetail detail,
             std::vector<RealRange> channels, SampleStatistics& statistics) {
  const auto [min, max] = joinedRange(channels);
  statistics.push_back({id, {min, max, Histogram(), std::move(channels)}, {}});
  if (detail == CalibrationDetail::Extremes) return;
  const std::span<const float> values = tensor.data<float>();
  if (std::ssize(values) <= Histogram::kMaxBins) {
    statistics.back().uncounted.assign(values.begin(), values.end());
  } else {
    statistics.back().statistics.histogram = Histogram(values, min, max);
  }
}

Failure notFiniteAt(const Graph& graph, ValueId id, const Tensor& tensor) {
  const Node* layer = graph.producer(id);
  return fail(
      "{} of the {} values of {} '{}' are NaN or infinite, so no range holds them. Check "
      "the sample and its preprocessing{}.",
      summarize(tensor.data<float>()).notFinite, tensor.size(), layer ? "layer" : "input",
      layer ? layer->name : graph.value(id).name, layer ? ", and the layer's weights" : "");
}

Result<SampleStatistics> measureSample(const Graph& graph, const Engine& engine,
                                       const std::vector<Tensor>& inputs,
                                       CalibrationDetail detail) {
  SampleStatistics statistics;
  std::optional<Failure> firstTrouble;
  // Masks make infinities, and NaN where they hide a whole row. Those are a fault only if they
  // come from the sample or reach an output.
  const auto visit = [&](ValueId id, const Tensor& tensor) -> Result<void> {
    if (tensor.element() != ElementType::Float32 || tensor.size() == 0) return {};
    // A last axis of free length has no channels.
    const bool hasChannels = graph.shape(id).empty() || graph.shape(id).back() != kFreeDim;
    if (std::optional<std::vector<RealRange>> channels =
            lastAxisRanges(hasChannels ? tensor : tensor.reshaped({tensor.size(), 1}))) {
      measure(id, tensor, detail, std::move(*channels), statistics);
      int64_t width = softmaxRowOf(graph, id);
      if (width == kFreeDim && graph.soleUser(id)->is(OpKind::Softmax))
        width = tensor.shape().back();
      if (width > 1) {
        statistics.back().statistics.seenBySoftmax = seenBySoftmaxIn(tensor.data<float>(), width);
      }
      return {};
    }
    if (!firstTrouble) firstTrouble = notFiniteAt(graph, id, tensor);
    std::vector<float> values = tensor.toFloats();
    const auto isFault = [](float value) {
      return !(value < std::numeric_limits<float>::infinity());
    };
    if ((graph.isInput(id) || graph.isOutput(id)) && std::ranges::any_of(values, isFault)) {
      return *firstTrouble;
    }
    std::ranges::transform(values, values.begin(), nearestFinite);
    const Tensor finite = Tensor::of(tensor.shape(), values);
    measure(id, finite, detail, lastAxisRanges(finite).value(), statistics);
    return {};
  };
  for (size_t i = 0; i < inputs.size(); ++i) TRY(visit(graph.inputs()[i].value, inputs[i]));
  TRY(engine.visit(inputs, visit));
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
    total.seenBySoftmax = total.seenBySoftmax && more.seenBySoftmax
                              ? std::optional(total.seenBySoftmax->joined(*more.seenBySoftmax))
                              : std::nullopt;
    for (size_t c = 0; c < std::min(total.channels.size(), more.channels.size()); ++c) {
      total.channels[c] = total.channels[c].joined(more.channels[c]);
    }
  }
}

Result<Calibration> calibrateIn(const Graph& graph, const SampleSet& samples, const Task& task,
                                CalibrationDetail detail) {
  const Engine engine = TRY(statisticsEngine(graph, floatActivationsOf(graph), task));

  Calibration calibration{.notes = samples.notes()};
  TRY(forEachInOrder(task, "Calibrating", samples.size(), [&](int64_t index) -> Result<Merge> {
    const std::vector<Tensor> inputs = inputsFor(graph, samples, TRY(samples.load(index)), {});
    SampleStatistics statistics = TRY(measureSample(graph, engine, inputs, detail)
                                          .context("calibration sample {}", samples.name(index)));
    return Merge([&, sample = std::move(statistics)] { mergeSample(sample, calibration); });
  }));
  return calibration;
}

}  // namespace

float nearestFinite(float value) {
  constexpr float kLargest = std::numeric_limits<float>::max();
  return std::isnan(value) ? 0 : std::clamp(value, -kLargest, kLargest);
}

Result<Calibration> calibrate(const Graph& graph, const SampleSet& samples, const Task& task) {
  return calibrateIn(graph, samples, task, CalibrationDetail::Histograms);
}

Result<Calibration> calibrateExtremes(const Graph& graph, const SampleSet& samples,
                                      const Task& task) {
  return calibrateIn(graph, samples, task, CalibrationDetail::Extremes);
}

}  // namespace lowerdeck
