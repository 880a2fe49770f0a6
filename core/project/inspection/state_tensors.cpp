#include "core/project/inspection/state_tensors.h"

#include <algorithm>

#include "core/backends/backends.h"
#include "core/base/option_text.h"
#include "core/measure/states.h"
#include "core/project/samples/checked_samples.h"
#include "core/rules/passes.h"
#include "core/run/float/float_engine.h"
#include "core/samples/arrays/npy.h"
#include "core/tensor/movement.h"
#include "core/tensor/quantize.h"

namespace lowerdeck {
namespace {

// A sample of the float graph, for an input of another state: in its axis order and its type.
Result<Tensor> inputFor(const Conversion& conversion, const std::vector<Tensor>& sample,
                        const Port& port, const TensorType& type) {
  const std::vector<Port>& ports = conversion.floatGraph.inputs();
  const auto given = std::ranges::find(ports, port.name, &Port::name);
  if (given == ports.end()) {
    const auto& values = conversion.recipe.passes.inputValues;
    if (!values.contains(port.name)) return fail("The samples have no input '{}'.", port.name);
    return cast(Tensor::scalar(values.at(port.name)), type.element).reshaped(Shape(type.rank(), 1));
  }
  Tensor tensor = sample.at(given - ports.begin());
  const TensorType& givenType = conversion.floatGraph.type(given->value);
  if (givenType.quant != type.quant) tensor = realValues(tensor, givenType);
  tensor = transpose(tensor, composed(inverseOf(given->permutation), port.permutation));
  if (type.quant && givenType.quant != type.quant)
    return quantize(tensor, type.element, *type.quant);
  return cast(tensor, type.element);
}

}  // namespace

Result<SampleSet> samplesToInspect(const Conversion& conversion, const Task& task) {
  const Recipe& recipe = conversion.recipe;
  const std::filesystem::path& path = recipe.effectiveSamples();
  if (path.empty()) {
    return fail("An activation needs samples. Give {} pictures, sound, an .npy or an .npz.",
                optionText("samples"));
  }
  return openSamples(recipe.sourceAt(path), conversion.floatGraph, task);
}

Result<Tensor> activationOf(const Conversion& conversion, int64_t state, ValueId value,
                            const SampleSet& samples, int64_t sample) {
  const Timeline& timeline = conversion.timeline;
  const Graph graph = timeline.graphAt(state);
  if (!graph.findValue(value)) return fail("Activations inside If and Loop cannot be shown.");
  const std::vector<Tensor> given = TRY(samples.load(sample));
  std::vector<Tensor> inputs;
  for (const Port& port : graph.inputs())
    inputs.push_back(TRY(inputFor(conversion, given, port, graph.type(port.value))));

  const bool isFinished = state == timeline.stepCount() && conversion.blockers.empty() &&
                          timeline.findPass(kLowerPass.name);
  if (isFinished && !samples.source().streaming.states.empty()) {
    const SampleSet one = samples.subset({sample});
    const StateTrack track = TRY(
        carryStates(graph, TRY(deviceEngine(graph, {conversion.recipe.rounding})), one, Task()));
    inputs = inputsFor(graph, samples, given, track.at(one.indexInWhole(0)));
  }
  const Engine engine = TRY(isFinished && graph.producer(value)
                                ? deviceEngine(graph, {value}, {conversion.recipe.rounding})
                                : floatEngine(graph, {value}));
  return TRY(engine.run(inputs))[0];
}

Result<void> saveTensor(const Tensor& tensor, const std::filesystem::path& path) {
  using enum ElementType;
  const ElementType own = tensor.element();
  const ElementType wide = own == Int4       ? Int8
                           : own == UInt4    ? UInt8
                           : own == BFloat16 ? Float32
                                             : own;
  return writeFileAtomically(path, TRY(writeNpy(wide == own ? tensor : cast(tensor, wide))));
}

}  // namespace lowerdeck
