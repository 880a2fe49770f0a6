#pragma once

#include "core/measure/comparison/comparison.h"
#include "core/measure/metric.h"
#include "core/run/checks/step_check.h"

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
  std::vector<TaskSample> judged;
  Ints worstSamples;  // By output.
  ComparisonWork work;

  void merge(const Tally& other);
};

// A sample of the float graph, as the reference takes it.
std::vector<Tensor> referenceInputs(const ComparedModels& models, const Captured& floats);

// Adds the differences between the reference's outputs and those of `graph`, and their answers.
// `inputs` is the sample, as the float graph takes it. It gives `actual` in the reference's form.
Result<std::vector<Tensor>> measureOutputs(
    const Graph& graph, std::span<const TensorMetric> metrics, std::span<const Tensor> inputs,
    std::span<const Tensor> expected, std::span<const Tensor> actual, size_t main, Tally& tally);

Tensor inSourceOrder(const Tensor& tensor, const Port& port);

}  // namespace lowerdeck
