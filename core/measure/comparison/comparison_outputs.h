#pragma once

#include "core/measure/comparison/comparison.h"
#include "core/measure/metric.h"
#include "core/run/step_check.h"

// Lines the ports of a converted graph up with those of its reference.
namespace lowerdeck {

// What one sample, or all samples so far, came to.
struct Tally {
  std::vector<TensorErrors> outputs;
  std::vector<TensorErrors> local;  // By layer.
  std::vector<TensorErrors> accumulated;
  std::vector<SampleAnswers> answers;
  int64_t classCount = 0;
  std::vector<double> sampleSqnrsDb;
  // By sample: its task, and what that made of it. A guess counts only if all samples agree.
  std::vector<std::pair<TaskKind, TaskSample>> judged;
  Shape firstOutput;
  ComparisonWork work;

  void merge(const Tally& other);
};

// A sample of the float graph, as the reference takes it.
std::vector<Tensor> referenceInputs(const ComparedModels& models, const Captured& floats);

// Adds the differences between the reference's outputs and those of `graph`, and their answers.
// `inputs` is the sample, as the float graph takes it.
Result<void> measureOutputs(const Graph& graph, std::span<const TensorMetric> metrics,
                            std::span<const Tensor> inputs, std::span<const Tensor> expected,
                            std::span<const Tensor> actual, Tally& tally);

// Adds what the task makes of the sample. It fails only for a task that the user chose.
Result<void> judgeOutputs(const ComparedModels& models, bool hasLabels,
                          std::span<const Tensor> inputs, std::span<const Tensor> expected,
                          std::span<const Tensor> actual, Tally& tally);

Tensor inSourceOrder(const Tensor& tensor, const Port& port);

}  // namespace lowerdeck
