#include "core/advise/fixes/judge.h"

#include <algorithm>

#include "core/project/quantization_stage.h"
#include "core/run/device_engine.h"
#include "core/run/float_probe.h"
#include "core/tensor/movement.h"
#include "core/tensor/quantize.h"

namespace lowerdeck {
namespace {

// Runs a sample of the float graph on the device, and keeps the wanted values.
Result<Captured> runOnDevice(const Graph& graph, const DeviceEngine& engine,
                             std::vector<Tensor> inputs, const ValueIds& wanted) {
  Captured kept;
  for (size_t i = 0; i < inputs.size(); ++i) {
    const TensorType& type = graph.type(graph.inputs()[i].value);
    if (type.quant && inputs[i].element() == ElementType::Float32) {
      inputs[i] = quantize(inputs[i], type.element, *type.quant);
    }
    kept[graph.inputs()[i].value] = inputs[i];
  }
  const auto keep = [&](const Node& node, std::span<const Tensor> outputs) {
    for (size_t i = 0; i < outputs.size(); ++i) {
      if (std::ranges::count(wanted, node.output(i)) > 0) kept[node.output(i)] = outputs[i];
    }
  };
  const std::vector<Tensor> outputs = TRY(engine.run(inputs, keep));
  for (size_t i = 0; i < outputs.size(); ++i) kept[graph.outputs()[i].value] = outputs[i];
  return kept;
}

// Nothing unless the output is one row of scores that has a place for the label.
std::optional<bool> answersRightly(const Tensor& output, std::optional<int64_t> label) {
  const bool isRow = output.size() > 1 && std::ranges::count(output.shape(), output.size()) == 1;
  if (!isRow || !label || *label >= output.size()) return std::nullopt;
  const std::span<const float> scores = output.data<float>();
  return std::ranges::max_element(scores) - scores.begin() == *label;
}

}  // namespace

Result<Judge> Judge::create(const Conversion& conversion, const SampleSet& samples,
                            const Task& task) {
  const Graph graph = unfixedGraphOf(conversion);
  Judge judge(graph, samples);
  const FloatProbe probe = TRY(FloatProbe::create(graph, judge.reader_.valuesIn(graph)));
  judge.expected_.resize(samples.size());
  TRY(forEachInOrder(task, "Running the float model", samples.size(),
                     [&](int64_t index) -> Result<Merge> {
                       const std::vector<Tensor> inputs = TRY(samples.load(index));
                       const Captured floats = TRY(probe.run(inputs));
                       judge.expected_[index] =
                           judge.reader_.read(graph, [&](ValueId id) { return floats.at(id); });
                       return Merge();
                     }));
  return judge;
}

void Judge::watchPartsOf(const Graph& split) {
  size_t wholeCount = 0;
  const Port* previous = nullptr;
  for (const Port& port : split.outputs()) {
    const bool continues =
        port.part && previous && previous->part && previous->part->whole == port.part->whole;
    if (!continues) ++wholeCount;
    previous = &port;
    if (!port.part) continue;
    const int64_t axis = port.part->axis;
    const int64_t size = split.shape(
        port.value)[port.permutation.empty() ? axis : inverseOf(port.permutation)[axis]];
    const int64_t start = continues ? parts_.back().start + parts_.back().size : 0;
    parts_.push_back({port.name, wholeCount - 1, axis, start, size});
  }
}

std::vector<Tensor> Judge::partsOf(const Readouts& readouts) const {
  std::vector<Tensor> tensors;
  tensors.reserve(parts_.size());
  for (const WatchedPart& part : parts_) {
    tensors.push_back(sliceAxis(readouts.outputs[part.output], part.axis, part.start, part.size));
  }
  return tensors;
}

Result<Score> Judge::score(const Conversion& conversion, const Task& task) const {
  Score score{.sampleCount = samples_.size(), .footprint = TRY(footprintOf(conversion))};
  const Graph& graph = conversion.timeline.result();
  const DeviceEngine engine = TRY(DeviceEngine::create(graph, conversion.recipe.rounding));
  const ValueIds wanted = reader_.valuesIn(graph);
  std::vector<Difference> outputs;
  std::vector<Difference> logits;
  std::vector<Difference> parts;
  std::vector<std::optional<bool>> answers(samples_.size());
  TRY(forEachInOrder(task, "Judging", samples_.size(), [&](int64_t index) -> Result<Merge> {
    const Captured kept = TRY(runOnDevice(graph, engine, TRY(samples_.load(index)), wanted));
    const Readouts actual = reader_.read(graph, [&](ValueId id) { return kept.at(id); });
    answers[index] = answersRightly(actual.outputs.at(0), samples_.label(index));
    return Merge([&, ofOutputs = differencesOf(expected_[index].outputs, actual.outputs),
                  ofLogits = differencesOf(expected_[index].logits, actual.logits),
                  ofParts = differencesOf(partsOf(expected_[index]), partsOf(actual))] {
      score.errors.push_back({ofOutputs, ofLogits});
      addDifferences(outputs, ofOutputs);
      addDifferences(logits, ofLogits);
      addDifferences(parts, ofParts);
    });
  }));
  score.sqnrDb = meanSqnrDb(outputs);
  score.logitSqnrDb = meanSqnrDb(logits);
  for (size_t i = 0; i < parts.size(); ++i)
    score.parts.push_back({parts_[i].name, parts[i].sqnrDb()});
  if (std::ranges::all_of(answers, &std::optional<bool>::has_value)) {
    score.accuracy = static_cast<double>(std::ranges::count(answers, std::optional(true))) /
                     static_cast<double>(answers.size());
  }
  return score;
}

}  // namespace lowerdeck
