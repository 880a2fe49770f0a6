#pragma once

#include <vector>

#include "core/project/inference.h"

namespace lowerdeck {

// Enough to tell a right guess about the samples from a wrong one.
inline constexpr int64_t kTellingSamples = 64;

// Asks a classifier for its answers.
class TopAnswers {
 public:
  static Result<TopAnswers> create(const Graph& model);

  Result<Ints> of(const SampleSet& samples, const Task& task) const;

 private:
  ValueId scores_ = ValueId::None;
  Engine engine_;
};

// The one of the samples' labelings that agrees most with the answers; of equal ones, the first.
size_t bestLabeling(const SampleSet& samples, const Ints& answers);

// The same for boxes: the numbering of their categories under which the model finds most.
Result<size_t> bestNumbering(const Graph& model, const SampleSet& samples, const Task& task);

}  // namespace lowerdeck
