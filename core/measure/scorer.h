#pragma once

#include "core/base/task.h"
#include "core/kernels/rounding.h"
#include "core/measure/fidelity.h"
#include "core/measure/metric.h"
#include "core/measure/readouts.h"
#include "core/samples/sample_set.h"

namespace lowerdeck {

// Scores conversions of one model on one set of samples, whose float results it keeps.
class Scorer {
 public:
  // With `like` it scores the parts that that one found, so that their figures can be pooled.
  static Result<Scorer> create(const Graph& floatGraph, const SampleSet& samples, const Task& task,
                               const Scorer* like = nullptr);

  Result<Fidelity> score(const Graph& converted, Rounding rounding, const Task& task) const;
  const SampleSet& samples() const { return samples_; }

 private:
  Scorer(const Graph& floatGraph, SampleSet samples);
  // Such an output counts only by what it does to the others in later frames.
  bool isState(size_t output) const;
  SampleErrors errorsOf(int64_t sample, std::span<const Tensor> inputs,
                        const Readouts& actual) const;

  Graph floatGraph_;
  ReadoutReader reader_;
  SampleSet samples_;
  std::vector<std::vector<Tensor>> inputs_;  // Of the first samples.
  std::vector<Readouts> expected_;
  // For each output.
  std::vector<TensorMetric> metrics_;
  std::vector<std::vector<Part>> parts_;
};

}  // namespace lowerdeck
