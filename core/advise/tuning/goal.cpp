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
                   const TuningPoint& given) {
  constexpr double kSlack = 1.25;  // The estimates of time are rough.
  const double mostWide = std::max(kUsualWideShare, given.mixture.wideMultiplyAdds());
  const double mostTime = std::max(1.0, kSlack * given.score.footprint.time);
  const auto isOff = [&](const TuningPoint& point) {
    return goal.asksForAccuracy() ? !goal.isAccurateEnough(point.score)
                                  : point.mixture.wideMultiplyAdds() > mostWide;
  };
  const auto fitOf = [&](const TuningPoint& point) {
    return std::tuple(
        excessOf(point.score.footprint, goal), isOff(point),
        !isOff(point) && given.recipe.allowsFloats() && point.score.footprint.time > mostTime);
  };
  const auto rankOf = [&](const TuningPoint& point) {
    const Mixture& mixture = point.mixture;
    const double cost = mixture.wideMultiplyAdds() + mixture.int16Bytes - mixture.int4Weights;
    if (!goal.asksForAccuracy()) return std::pair(fitOf(point), -meritOf(point.score));
    return std::pair(fitOf(point), isOff(point) ? -leastSqnrDb(point.score) : cost);
  };
  auto best = std::ranges::min_element(points, {}, rankOf);
  for (auto point = points.begin(); point != points.end(); ++point) {
    const bool seeksAccuracy = isOff(*point) || !goal.asksForAccuracy();
    if (fitOf(*point) == fitOf(*best) && seeksAccuracy &&
        compareByMetric(best->score.task, point->score.task) > 0)
      best = point;
  }
  return best - points.begin();
}

}  // namespace lowerdeck
