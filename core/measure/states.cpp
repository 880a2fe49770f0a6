#include "core/measure/states.h"

#include <algorithm>

#include "core/measure/whole_outputs.h"
#include "core/tensor/movement.h"
#include "core/tensor/quantize.h"

namespace lowerdeck {
namespace {

// The states for the frame after the one that gave these outputs. With none, they are the first.
Result<States> statesAfter(const std::vector<WholeOutput>& outputs, const SampleSet& samples) {
  const StatePairs& pairs = samples.source().streaming.states;
  States states;
  for (size_t i = 0; i < samples.ports().size(); ++i) {
    const InputSlot& port = samples.ports()[i];
    if (!pairs.contains(port.name)) continue;
    const auto fed = std::ranges::find(outputs, pairs.at(port.name), &WholeOutput::name);
    if (fed == outputs.end()) {
      states[i] = port.firstState();
      continue;
    }
    const Tensor& tensor = fed->tensor;
    Shape shape = fitsPattern(tensor.shape(), port.sourceShape) ? tensor.shape() : port.sourceShape;
    std::ranges::replace(shape, kFreeDim, 1);
    if (tensor.size() != elementCount(shape)) {
      return fail("output '{}' is {}, which input '{}' cannot take: it is {}.", fed->name,
                  shapeText(tensor.shape()), port.name, shapeText(shape));
    }
    states[i] = ownCopyOf(transpose(tensor.reshaped(shape), port.permutation));
  }
  return states;
}

}  // namespace

Result<StateTrack> carryStates(const Graph& graph, const Engine& engine, const SampleSet& samples,
                               const Task& task) {
  const SampleSet whole = samples.whole();
  std::vector<bool> isWanted(whole.size());
  for (int64_t index = 0; index < samples.size(); ++index)
    isWanted[samples.indexInWhole(index)] = true;
  std::vector<Stream> streams;
  for (Stream stream; stream.end < whole.size();) {
    Stream needed = stream = whole.streamAt(stream.end);
    while (needed.end > needed.begin && !isWanted[needed.end - 1]) --needed.end;
    streams.push_back(needed);
  }
  const SampleSet frames = whole.withStates({});
  StateTrack track(whole.size());
  const auto carry = [&](int64_t stream) -> Result<Merge> {
    std::vector<WholeOutput> outputs;
    for (int64_t index = streams[stream].begin; index < streams[stream].end; ++index) {
      if (task.stop.stop_requested()) return Failure(Error{"Cancelled.", true});
      const States states = TRY(statesAfter(outputs, samples));
      const std::vector<Tensor> inputs = inputsFor(graph, samples, TRY(frames.load(index)), states);
      outputs = wholeOutputs(graph, TRY(engine.run(inputs).context("{}", whole.name(index))));
      if (isWanted[index]) track[index] = states;
    }
    return Merge();
  };
  TRY(forEachInOrder(task, "Carrying the state", std::ssize(streams), carry));
  return track;
}

std::vector<Tensor> inputsFor(const Graph& graph, const SampleSet& samples,
                              std::vector<Tensor> inputs, const States& states) {
  for (size_t i = 0; i < inputs.size(); ++i) {
    const TensorType& given = samples.ports()[i].type;
    const TensorType& type = graph.type(graph.inputs()[i].value);
    if (!states.contains(i) && given.element == type.element && given.quant == type.quant) continue;
    const Tensor reals = states.contains(i) ? states.at(i) : realValues(inputs[i], given);
    inputs[i] = type.quant ? storedValues(cast(reals, ElementType::Float32), type)
                           : cast(reals, type.element);
  }
  return inputs;
}

}  // namespace lowerdeck
