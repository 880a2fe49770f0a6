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

  // Also scores each part of the graph's split outputs, which the wide ones hide in the whole.
  void watchPartsOf(const Graph& split);

  // Fails if the conversion could not be exported as a .tflite.
  Result<Score> score(const Conversion& conversion, const Task& task) const;

 private:
  struct WatchedPart {
    std::string name;
    size_t output = 0;
    int64_t axis = 0;
    int64_t start = 0;
    int64_t size = 0;
  };
  std::vector<Tensor> partsOf(const Readouts& readouts) const;

  Judge(const Graph& floatGraph, SampleSet samples)
      : reader_(floatGraph), samples_(std::move(samples)) {}

  ReadoutReader reader_;
  SampleSet samples_;
  std::vector<Readouts> expected_;
  std::vector<WatchedPart> parts_;
};

}  // namespace lowerdeck
