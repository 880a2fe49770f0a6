#include "core/measure/scorer.h"

#include <algorithm>

#include "core/backends/backends.h"
#include "core/measure/states.h"
#include "core/samples/state_pairs.h"
#include "core/tensor/movement.h"

namespace lowerdeck {
namespace {

// Where the data decides a size, the two models may differ in it.
Readouts sizedLike(Readouts readouts, const Readouts& expected) {
  for (const auto list : {&Readouts::outputs, &Readouts::logits}) {
    for (size_t i = 0; i < (expected.*list).size(); ++i)
      (readouts.*list)[i] = resized((readouts.*list)[i], (expected.*list)[i].shape());
  }
  return readouts;
}

Readouts zeroed(Readouts readouts) {
  for (std::vector<Tensor>* tensors : {&readouts.outputs, &readouts.logits}) {
    for (Tensor& tensor : *tensors) tensor = Tensor(ElementType::Float32, tensor.shape());
  }
  return readouts;
}

}  // namespace

Scorer::Scorer(const Graph& floatGraph, SampleSet samples)
    : floatGraph_(floatGraph),
      reader_(floatGraph),
      samples_(std::move(samples)),
      expected_(samples_.size()),
      metrics_(TensorMetric::ofOutputs(floatGraph, Padding(floatGraph))) {}

Result<Scorer> Scorer::create(const Graph& floatGraph, const SampleSet& samples, const Task& task,
                              const Scorer* like) {
  constexpr int64_t kMostKeptInputs = 32;
  Scorer scorer(floatGraph, samples);
  const Engine engine =
      TRY(statisticsEngine(floatGraph, scorer.reader_.valuesIn(floatGraph), task));
  std::vector<TensorErrors> sizes(scorer.metrics_.size());
  const auto run = [&](int64_t index) -> Result<Merge> {
    std::vector<Tensor> inputs = TRY(samples.load(index));
    const Captured floats = TRY(engine.capture(inputs));
    scorer.expected_[index] =
        scorer.reader_.read(floatGraph, [&](ValueId id) { return floats.at(id); });
    return Merge([&, index, inputs = std::move(inputs)] {
      for (size_t i = 0; i < sizes.size(); ++i) {
        const Tensor& output = scorer.expected_[index].outputs[i];
        sizes[i].merge(scorer.metrics_[i].measure(inputs, output, output));
      }
      if (index < kMostKeptInputs) scorer.inputs_.push_back(inputs);
    });
  };
  TRY(forEachInOrder(task, "Running the float model", samples.size(), run));
  for (size_t i = 0; i < sizes.size(); ++i) {
    scorer.parts_.push_back(like ? like->parts_.at(i) : scorer.metrics_[i].partsIn(sizes[i]));
    if (scorer.expected_.front().picked.contains(i)) scorer.parts_.back().clear();
  }
  return scorer;
}

bool Scorer::isState(size_t output) const {
  const Streaming& streaming = samples_.source().streaming;
  return streaming.feedsBack(reader_.nameOf(output)) &&
         output != mainOutputOf(floatGraph_, streaming);
}

SampleErrors Scorer::errorsOf(int64_t sample, std::span<const Tensor> inputs,
                              const Readouts& actual) const {
  const Readouts& expected = expected_[sample];
  SampleErrors errors;
  for (size_t i = 0; i < metrics_.size(); ++i) {
    if (isState(i)) continue;
    const TensorErrors found = metrics_[i].measure(inputs, expected.outputs[i], actual.outputs[i]);
    for (const Part& part : parts_[i]) {
      errors.outputs.push_back(found.of(part));
      errors.logits.push_back(found.of(part));
    }
    if (!parts_[i].empty()) continue;
    errors.logits.push_back(reader_.hasLogits(i) ? difference(expected.logits[i].data<float>(),
                                                              actual.logits[i].data<float>())
                                                 : found.whole);
    errors.outputs.push_back(expected.picked.contains(i) ? errors.logits.back() : found.whole);
  }
  return errors;
}

Result<Fidelity> Scorer::score(const Graph& converted, Rounding rounding, const Task& task) const {
  const Engine engine = TRY(deviceEngine(converted, reader_.valuesIn(converted),
                                         {.rounding = rounding, .threads = task.threads}));
  Fidelity fidelity{.errors = std::vector<SampleErrors>(samples_.size())};
  fidelity.task.samples.resize(samples_.size());
  StateTrack track;
  if (!samples_.source().streaming.states.empty())
    track = TRY(carryStates(converted, TRY(deviceEngine(converted, {rounding})), samples_, task));
  const SampleSet carried = samples_.withConvertedStates(std::move(track));
  TRY(forEachInOrder(task, "Scoring", samples_.size(), [&](int64_t index) -> Result<Merge> {
    const std::vector<Tensor> inputs =
        index < std::ssize(inputs_) ? inputs_[index] : TRY(samples_.load(index));
    const Result<Captured> kept =
        engine.capture(inputsFor(converted, samples_, inputs, carried.convertedStates(index)));
    // A rounded index may lie outside its table, say. Such a sample has lost all its outputs.
    const Readouts actual = kept ? reader_.read(converted, [&](ValueId id) { return kept->at(id); })
                                 : zeroed(expected_[index]);
    fidelity.task.samples[index] = TRY(judgeSample(
        {floatGraph_, samples_, index, inputs, expected_[index].outputs, actual.outputs}));
    fidelity.errors[index] = errorsOf(index, inputs, sizedLike(actual, expected_[index]));
    if (kept) return Merge();
    return Merge([&, message = kept.error().message] { fidelity.failure = message; });
  }));
  for (size_t i = 0; i < parts_.size(); ++i) {
    if (isState(i)) continue;
    if (parts_[i].empty()) fidelity.outputs.push_back({reader_.nameOf(i)});
    for (const Part& part : parts_[i]) {
      fidelity.parts.push_back(fidelity.outputs.emplace_back(part.nameIn(reader_.nameOf(i))));
    }
  }
  fidelity.summarize();
  return fidelity;
}

}  // namespace lowerdeck
