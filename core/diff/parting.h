#pragma once

#include "core/diff/tensor_gaps.h"

namespace lowerdeck {

// Where two models stop computing the same.
struct Parting {
  TensorGaps gaps;
  std::vector<bool> differs;    // By entry.
  std::optional<size_t> entry;  // The first whose difference lasts; nothing if they agree.
  std::string criterion;        // "within 0.0001 of their largest value"
};

// A tensor differs when it is off by more than float rounding; or, if the models differ in
// precision, when its SQNR is below 20 dB. A difference that the next tensors lack does not count,
// since it is one of form: a Relu that only one file has inside the layer, say.
Result<Parting> findParting(const FileDiff& diff, const SampleSource& samples, Rounding rounding,
                            const Task& task);

// "largest difference 0.31, SQNR 12.4 dB"
std::string gapText(const TensorGap& gap);
// One sentence that names the tensor, or says that they agree.
std::string partingText(const FileDiff& diff, const Parting& parting);

}  // namespace lowerdeck
