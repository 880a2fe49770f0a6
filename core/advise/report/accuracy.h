#pragma once

#include <optional>
#include <string>

#include "core/measure/comparison/comparison.h"

namespace lowerdeck {

struct AccuracyEstimates {
  int64_t sampleCount = 0;
  Estimate floatTop1;
  Estimate convertedTop1;
  Estimate drop;  // Float less converted.
};

// Nothing unless the comparison has an accuracy.
std::optional<AccuracyEstimates> estimateAccuracy(const Comparison& comparison);

}  // namespace lowerdeck
