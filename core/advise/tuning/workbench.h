#pragma once

#include <memory>

#include "core/advise/fixes/judge.h"
#include "core/advise/tuning/tuning.h"

namespace lowerdeck {

struct Attempt {
  std::shared_ptr<const Conversion> conversion;
  TuningPoint point;
};

// Converts one model by recipes that differ in their quantization and fixes only. The conversions
// learn from some samples and are judged on others, or on the same.
class Workbench {
 public:
  static Result<Workbench> create(const Conversion& lowered, const SampleSet& learning,
                                  const SampleSet& judging, const Task& task);

  // In the point's recipe, an Equalize of every layer names the layers where it did something.
  Result<Attempt> attempt(const Recipe& recipe, const Task& task);

  const SampleSet& learning() const { return learning_; }

 private:
  Workbench(Conversion lowered, SampleSet learning, Judge judge)
      : lowered_(std::move(lowered)), learning_(std::move(learning)), judge_(std::move(judge)) {}

  Conversion lowered_;
  SampleSet learning_;
  Judge judge_;
  std::shared_ptr<const Calibration> calibration_;  // The latest.
};

// What recipes are ranked by, in dB.
double meritOf(const Score& score);

}  // namespace lowerdeck
