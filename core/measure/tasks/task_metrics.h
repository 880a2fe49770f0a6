#pragma once

#include "core/measure/tasks/task_sample.h"

namespace lowerdeck {

struct TaskMetric {
  std::string name;   // "ap50": stable, for JSON and gates
  std::string title;  // "AP at 0.5"
  double inFloat = 1;
  double converted = 0;

  std::string textOf(double value) const;
};

// The main one first. `labels` are those of a classifier's samples, or empty. A metric that the
// samples leave undefined is missing: a precision, if the float model detects nothing.
std::vector<TaskMetric> taskMetricsOf(TaskKind kind, std::span<const TaskSample> samples,
                                      const Ints& labels, const Shape& firstOutput);

}  // namespace lowerdeck
