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

bool TuningGoal::isAccurateEnough(const Score& score) const {
  return (!minSqnrDb || leastSqnrDb(score) >= *minSqnrDb) &&
         std::ranges::all_of(minMetrics, [&](const auto& limit) {
           const TaskMetric* metric = score.task.find(limit.first);
           return metric && metric->converted >= limit.second;
         });
}

bool TuningGoal::isMetBy(const Score& score) const {
  return excessOf(score.footprint, *this) == 1 && isAccurateEnough(score);
}

size_t choosePoint(std::span<const TuningPoint> points, const TuningGoal& goal,
                   const Mixture& given) {
  const double mostInt16 = std::max(kUsualInt16Share, given.int16MultiplyAdds);
  const auto rankOf = [&](const TuningPoint& point) {
    const Mixture& mixture = point.mixture;
    const double excess = excessOf(point.score.footprint, goal);
    if (!goal.asksForAccuracy()) {
      return std::tuple(excess, mixture.int16MultiplyAdds > mostInt16, -meritOf(point.score));
    }
    if (!goal.isAccurateEnough(point.score))
      return std::tuple(excess, true, -leastSqnrDb(point.score));
    return std::tuple(excess, false,
                      mixture.int16MultiplyAdds + mixture.int16Bytes - mixture.int4Weights);
  };
  auto best = std::ranges::min_element(points, {}, rankOf);
  for (auto point = points.begin(); point != points.end(); ++point) {
    const auto [excess, isOff, order] = rankOf(*point);
    const bool isAsFit =
        excess == std::get<0>(rankOf(*best)) && isOff == std::get<1>(rankOf(*best));
    const bool seeksAccuracy = isOff || !goal.asksForAccuracy();
    if (isAsFit && seeksAccuracy && compareAtTask(best->score.task, point->score.task) > 0)
      best = point;
  }
  return best - points.begin();
}

}  // namespace lowerdeck
