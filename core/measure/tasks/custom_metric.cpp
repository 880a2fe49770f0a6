#include "core/measure/tasks/custom_metric.h"

#include "core/backends/backends.h"
#include "core/measure/states.h"
#include "core/run/float/float_engine.h"

namespace lowerdeck {

Result<std::vector<SampleOutputs>> floatOutputsOn(const Graph& floatGraph, const SampleSet& samples,
                                                  const Task& task) {
  const Engine engine = TRY(floatEngine(floatGraph));
  std::vector<SampleOutputs> outputs(samples.size());
  const auto run = [&](int64_t index) -> Result<Merge> {
    const std::string name = samples.name(index);
    const std::vector<Tensor> inputs = inputsFor(floatGraph, samples, TRY(samples.load(index)), {});
    const std::vector<Tensor> results = TRY(engine.run(inputs).context("{}", name));
    outputs[index] = {samples.indexInWhole(index), name, samples.label(index),
                      wholeOutputs(floatGraph, results)};
    return Merge();
  };
  TRY(forEachInOrder(task, "Running the float model", samples.size(), run));
  return outputs;
}

Result<std::vector<SampleOutputs>> withConvertedOutputs(std::vector<SampleOutputs> outputs,
                                                        const Graph& converted, Rounding rounding,
                                                        const SampleSet& samples,
                                                        const Task& task) {
  const Engine engine = TRY(deviceEngine(converted, {rounding}));
  StateTrack track;
  if (!samples.source().streaming.states.empty())
    track = TRY(carryStates(converted, engine, samples, task));
  const SampleSet carried = samples.withConvertedStates(std::move(track));
  const auto run = [&](int64_t index) -> Result<Merge> {
    const std::vector<Tensor> inputs =
        inputsFor(converted, samples, TRY(samples.load(index)), carried.convertedStates(index));
    outputs.at(index).converted =
        wholeOutputs(converted, TRY(engine.run(inputs).context("{}", samples.name(index))));
    return Merge();
  };
  TRY(forEachInOrder(task, "Running the converted model", samples.size(), run));
  return outputs;
}

int compareByMetric(const TaskResult& before, const TaskResult& after) {
  const TaskMetric* old = before.find(kCustomMetric);
  const TaskMetric* now = after.find(kCustomMetric);
  if (!old || !now || old->converted == now->converted) return compareAtTask(before, after);
  return now->converted > old->converted ? 1 : -1;
}

}  // namespace lowerdeck
