#include "core/advise/tuning/evidence.h"

#include <algorithm>
#include <cmath>
#include <iterator>

namespace lowerdeck {

Score pooled(std::span<const Score> scores) {
  Score all = scores.front();
  for (const Score& more : scores.subspan(1)) {
    std::ranges::copy(more.errors, std::back_inserter(all.errors));
    std::ranges::copy(more.task.samples, std::back_inserter(all.task.samples));
  }
  all.summarize();
  return all;
}

double leastSqnrDb(const Score& score) {
  double least = score.sqnrDb;
  for (const Difference& total : score.totalsOf(&SampleErrors::outputs)) {
    least = std::min(least, total.sqnrDb());
  }
  return least;
}

}  // namespace lowerdeck
