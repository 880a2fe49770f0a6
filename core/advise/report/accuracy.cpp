#include "core/advise/report/accuracy.h"

#include <algorithm>
#include <cmath>

namespace lowerdeck {

std::optional<AccuracyEstimates> estimateAccuracy(const Comparison& comparison) {
  if (!comparison.accuracy) return std::nullopt;
  int64_t both = 0;
  int64_t lost = 0;
  int64_t won = 0;
  for (const SampleAnswers& answers : comparison.answers) {
    const bool wasRight = answers.floatAnswer == answers.label;
    const bool isRight = answers.convertedAnswer == answers.label;
    both += wasRight && isRight ? 1 : 0;
    lost += wasRight && !isRight ? 1 : 0;
    won += !wasRight && isRight ? 1 : 0;
  }
  const int64_t count = comparison.sampleCount;
  return AccuracyEstimates{count, estimateFraction(both + lost, count),
                           estimateFraction(both + won, count),
                           estimatePairedDrop(lost, won, count)};
}

}  // namespace lowerdeck
