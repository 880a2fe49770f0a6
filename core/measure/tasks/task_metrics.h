#pragma once

#include "core/measure/tasks/estimate.h"
#include "core/measure/tasks/task_sample.h"

namespace lowerdeck {

struct TaskMetric {
  std::string name;   // "ap50": stable, for JSON and gates
  std::string title;  // "AP at 0.5"
  double inFloat = 1;
  double converted = 0;
  std::optional<Estimate> drop;  // Where samples are counted as right or wrong.

  int decimals() const;
  std::string textOf(double value) const;
};

// How much a conversion has cost the model at its task.
enum class Harm { None, Some, Severe };
inline std::string_view nameOf(Harm harm) {
  return std::array{"none", "some", "severe"}.at(static_cast<size_t>(harm));
}

// What a task makes of some samples.
struct TaskResult {
  // Works out the rest from `samples`. A guessed task counts only if it was guessed for all.
  void summarize();
  const TaskMetric* find(std::string_view name) const;
  // The one that the task is judged by. It is null if the samples leave that undefined: a
  // precision, if the float model detects nothing.
  const TaskMetric* main() const;
  std::string mainText() const { return main() ? main()->textOf(main()->converted) : ""; }
  // By the main metric, or else by the SQNR of the worst output.
  Harm harm(double worstSqnrDb) const;

  std::vector<TaskSample> samples;
  std::optional<TaskKind> kind;
  bool hasTruth = false;
  std::vector<TaskMetric> metrics;
};

// Whether `after` does the task better (1) or worse (-1) than `before` on the same samples, or
// whether they cannot tell (0). Its main metric and the samples' losses must both say so.
int compareAtTask(const TaskResult& before, const TaskResult& after);

}  // namespace lowerdeck
