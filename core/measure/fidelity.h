#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/measure/tasks/task_metrics.h"
#include "core/tensor/statistics.h"

namespace lowerdeck {

struct PartScore {
  std::string name;
  double sqnrDb = 0;
};

// One for each output, or in its place one for each of its parts.
struct SampleErrors {
  std::vector<Difference> outputs;
  std::vector<Difference> logits;
};

// How closely a converted model follows the float one on some samples.
struct Fidelity {
  int64_t sampleCount = 0;
  // Noise over signal is averaged over outputs and parts, so the worst counts most.
  double sqnrDb = 0;
  // The same, but before a final softmax or sigmoid. On few samples it is much steadier.
  double logitSqnrDb = 0;
  TaskResult task;
  std::vector<PartScore> outputs;    // Named as the entries of `errors`.
  std::vector<PartScore> parts;      // Those of them that are parts.
  std::vector<SampleErrors> errors;  // In the order of the samples.
  std::string failure;               // Why a sample could not run, if one could not.

  // Top-1 as a fraction. It needs labels and a row of scores.
  std::optional<double> accuracy() const;
  Harm harm() const { return task.harm(worst().sqnrDb); }
  // Works out the figures from `errors` and the task's samples.
  void summarize();
  // Of those that the samples gave any signal.
  PartScore worst() const;
  std::vector<Difference> totalsOf(std::vector<Difference> SampleErrors::* kind) const;
};

struct Gain {
  double meanDb = 0;
  double standardErrorDb = 0;

  double certainDb() const { return meanDb - 2 * standardErrorDb; }
};

// By how much the error at the logits fell, over the first `count` samples of both. Each sample has
// one vote: in a sum of squares, one that the model is undecided about outweighs all others.
Gain gainBetween(const Fidelity& before, const Fidelity& after, int64_t count);

}  // namespace lowerdeck
