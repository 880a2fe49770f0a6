#pragma once

#include "core/advise/fixes/readouts.h"
#include "core/advise/fixes/score.h"
#include "core/formats/samples/sample_set.h"

namespace lowerdeck {

// Scores conversions of one model on one set of samples, whose float results it keeps.
class Judge {
 public:
  static Result<Judge> create(const Conversion& conversion, const SampleSet& samples,
                              const Task& task);

  // Fails if the conversion could not be exported as a .tflite.
  Result<Score> score(const Conversion& conversion, const Task& task) const;

 private:
  Judge(const Graph& floatGraph, SampleSet samples)
      : reader_(floatGraph), samples_(std::move(samples)) {}

  ReadoutReader reader_;
  SampleSet samples_;
  std::vector<Readouts> expected_;
};

}  // namespace lowerdeck
