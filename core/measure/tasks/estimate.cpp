#include "core/measure/tasks/estimate.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace lowerdeck {

constexpr double kNormalQuantile = 1.959964;  // 95% of a normal distribution lies within it.

// Half a sample is added to each of the four cells, so that no change is not taken for certainty.
Estimate estimatePairedDrop(int64_t lost, int64_t won, int64_t count) {
  const auto difference = static_cast<double>(lost - won);
  const auto padded = static_cast<double>(count + 2);
  const double variance = static_cast<double>(lost + won + 1) - difference * difference / padded;
  const double reach = kNormalQuantile * std::sqrt(variance) / padded;
  return {difference / static_cast<double>(count), std::max(difference / padded - reach, -1.0),
          std::min(difference / padded + reach, 1.0)};
}

Estimate estimateFraction(int64_t hits, int64_t count) {
  const auto n = static_cast<double>(count);
  const double fraction = static_cast<double>(hits) / n;
  const double square = kNormalQuantile * kNormalQuantile;
  const double centre = (n * fraction + square / 2) / (n + square);
  const double reach =
      kNormalQuantile * std::sqrt(n * fraction * (1 - fraction) + square / 4) / (n + square);
  return {fraction, std::clamp(centre - reach, 0.0, fraction),
          std::clamp(centre + reach, fraction, 1.0)};
}

std::string intervalText(const Estimate& estimate) {
  return fmt::format("{:.1f}% to {:.1f}%", 100 * estimate.low, 100 * estimate.high);
}

}  // namespace lowerdeck
