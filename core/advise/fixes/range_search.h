#pragma once

#include "core/advise/fixes/sensitivity.h"

namespace lowerdeck {

struct FoundRange {
  RealRange range;
  double savedNoise = 0;  // Noise over signal, against the range that it had.
};

// Whether a value of a float graph gets a range of its own, which no kernel prescribes.
bool hasSearchableRange(const Graph& graph, ValueId id);

// The few such values whose rounding to int8 costs the outputs most, with their codes.
Result<std::map<ValueId, QuantParams>> noisiestValues(const Conversion& conversion,
                                                      const SensitivityAnalysis& model,
                                                      const SampleSet& samples, const Task& task);

// For each value, the int8 range that gives the model's outputs the least error on the samples.
// `now` has the codes that each has. Left out are values whose noise over signal is below
// `leastNoise` as it is.
Result<std::map<ValueId, FoundRange>> searchRanges(const SensitivityAnalysis& model,
                                                   const std::map<ValueId, QuantParams>& now,
                                                   const SampleSet& samples, const Task& task,
                                                   double leastNoise = 0);

}  // namespace lowerdeck
