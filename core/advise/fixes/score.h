#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/project/footprint.h"
#include "core/tensor/statistics.h"

namespace lowerdeck {

struct PartScore {
  std::string name;
  double sqnrDb = 0;
};

// One for each output.
struct SampleErrors {
  std::vector<Difference> outputs;
  std::vector<Difference> logits;
};

// How good a conversion is on some samples, and what it costs.
struct Score {
  int64_t sampleCount = 0;
  // Against the float model. Of several outputs, noise over signal is averaged.
  double sqnrDb = 0;
  // The same, but before a final softmax or sigmoid. On few samples it is much steadier.
  double logitSqnrDb = 0;
  std::optional<double> accuracy;  // Top-1 as a fraction. It needs labels and a row of scores.
  Footprint footprint;
  std::vector<PartScore> parts;      // See Judge::watchPartsOf().
  std::vector<SampleErrors> errors;  // In the order of the samples.
};

}  // namespace lowerdeck
