#include "core/quant/calibration.h"

#include "core/formats/samples/sample_set.h"
#include "core/quant/scales.h"
#include "core/run/float_engine.h"
#include "core/tensor/statistics.h"

namespace lowerdeck {
namespace {

using SampleStatistics = std::vector<std::pair<ValueId, ActivationStatistics>>;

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

Result<void> measure(const Graph& graph, ValueId id, const Tensor& tensor,
                     SampleStatistics& statistics) {
  if (tensor.element() != ElementType::Float32 || tensor.size() == 0) return {};
  const Summary summary = summarize(tensor.data<float>());
  if (summary.notFinite > 0) {
    const Node* layer = graph.producer(id);
    return fail(
        "{} of the {} values of {} '{}' are NaN or infinite, so no range holds them. Check "
        "the sample and its preprocessing.",
        summary.notFinite, tensor.size(), layer ? "layer" : "input",
        layer ? layer->name : graph.value(id).name);
  }
  const Tensor rows =
      tensor.reshaped(paddedToRank(tensor.shape(), std::max<int64_t>(tensor.rank(), 1)));
  statistics.push_back(
      {id,
       {summary.min, summary.max, Histogram(tensor.data<float>(), summary.min, summary.max),
        channelRanges(rows, rows.rank() - 1)}});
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
  for (const auto& [id, more] : sample) {
    const auto [entry, isFirst] = calibration.values.try_emplace(id, more);
    if (isFirst) continue;
    ActivationStatistics& total = entry->second;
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
  const FloatEngine engine = TRY(FloatEngine::create(graph, activations));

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
