#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "core/base/task.h"
#include "core/kernels/rounding.h"
#include "core/measure/tasks/task_metrics.h"
#include "core/measure/whole_outputs.h"
#include "core/samples/sample_set.h"

// A metric that the caller computes from the outputs of many samples.
namespace lowerdeck {

// Its name among a task's metrics, and so in limits and JSON.
inline constexpr const char* kCustomMetric = "custom";

struct SampleOutputs {
  int64_t index = 0;  // In the whole set.
  std::string name;
  std::optional<int64_t> label;
  std::vector<WholeOutput> inFloat;
  std::vector<WholeOutput> converted;
};

// Higher is better. It is called on the thread that asked for the work.
using CustomMetric = std::function<Result<TaskMetric>(std::span<const SampleOutputs>)>;

// Fills all but `converted`.
Result<std::vector<SampleOutputs>> floatOutputsOn(const Graph& floatGraph, const SampleSet& samples,
                                                  const Task& task);
// Fills that too, for the same samples.
Result<std::vector<SampleOutputs>> withConvertedOutputs(std::vector<SampleOutputs> outputs,
                                                        const Graph& converted, Rounding rounding,
                                                        const SampleSet& samples, const Task& task);

// As compareAtTask(), but where both have a custom metric and differ in it, that alone decides.
int compareByMetric(const TaskResult& before, const TaskResult& after);

}  // namespace lowerdeck
