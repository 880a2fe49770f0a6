#include "core/advise/tuning/goal.h"

#include <algorithm>
#include <tuple>

#include "core/advise/tuning/evidence.h"
#include "core/advise/tuning/workbench.h"

namespace lowerdeck {

double excessOf(const Footprint& footprint, const TuningGoal& goal) {
  const auto over = [](int64_t bytes, std::optional<int64_t> limit) {
    return limit ? static_cast<double>(bytes) / static_cast<double>(std::max<int64_t>(*limit, 1))
                 : 0;
  };
  const int64_t arena =
      footprint.arena ? footprint.arena->totalBytes() : std::numeric_limits<int64_t>::max();
  return std::max({1.0, over(footprint.flashBytes, goal.maxSize), over(arena, goal.maxArena)});
}

bool TuningGoal::isMetBy(const Score& score) const {
  return excessOf(score.footprint, *this) == 1 && (!minSqnrDb || leastSqnrDb(score) >= *minSqnrDb);
}

size_t choosePoint(std::span<const TuningPoint> points, const TuningGoal& goal,
                   const Mixture& given) {
  const double mostInt16 = std::max(kUsualInt16Share, given.int16MultiplyAdds);
  const auto rankOf = [&](const TuningPoint& point) {
    const Mixture& mixture = point.mixture;
    const double excess = excessOf(point.score.footprint, goal);
    if (!goal.minSqnrDb) {
      return std::tuple(excess, mixture.int16MultiplyAdds > mostInt16, -meritOf(point.score));
    }
    const double least = leastSqnrDb(point.score);
    if (least < *goal.minSqnrDb) return std::tuple(excess, true, -least);
    return std::tuple(excess, false,
                      mixture.int16MultiplyAdds + mixture.int16Bytes - mixture.int4Weights);
  };
  return std::ranges::min_element(points, {}, rankOf) - points.begin();
}

}  // namespace lowerdeck
