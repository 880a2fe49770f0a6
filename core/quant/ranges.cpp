#include "core/quant/ranges.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace lowerdeck {
namespace {

// Least squares keeps the extremes unless clipping leaves less than this share of their error: a
// small gain on the samples is not worth cutting off what other inputs may reach.
constexpr double kWorthClipping = 0.8;
// The automatic method clips only what is far out. A detector's rare large values are its finds.
constexpr double kWorthClippingUnasked = 0.33;
constexpr int kSearchRounds = 3;
constexpr int64_t kDivergenceCandidates = 128;

// The counts without the exact zeros, which every range holds without error.
std::vector<double> nonZeroCounts(const Histogram& histogram) {
  std::vector<double> counts(histogram.counts().begin(), histogram.counts().end());
  counts[histogram.binOfZero()] -= static_cast<double>(histogram.zeros());
  return counts;
}

// The range of bins [first, last), which never exceeds the extremes.
RealRange rangeOfBins(const ActivationStatistics& statistics, int64_t first, int64_t last) {
  const auto edge = [&](int64_t bin) {
    return static_cast<float>(
        std::clamp<double>(statistics.histogram.edge(bin), statistics.min, statistics.max));
  };
  return {edge(first), edge(last)};
}

// How many bins from the start hold no more than `allowed` values together.
template <class Counts>
int64_t binsWithin(const Counts& first, const Counts& last, double allowed) {
  return std::find_if(first, last,
                      [&](int64_t count) { return (allowed -= static_cast<double>(count)) < 0; }) -
         first;
}

RealRange percentileRange(const ActivationStatistics& statistics, double percentile) {
  const std::vector<int64_t>& counts = statistics.histogram.counts();
  const auto total = static_cast<double>(std::reduce(counts.begin(), counts.end()));
  const double perSide = total * (100 - percentile) / 200;
  return rangeOfBins(statistics, binsWithin(counts.begin(), counts.end(), perSide),
                     std::ssize(counts) - binsWithin(counts.rbegin(), counts.rend(), perSide));
}

// Entry k is the error of cutting off the first k bins, in squared bin widths. Values count as
// lying at the middle of their bin.
template <class Counts>
std::vector<double> cuttingErrors(Counts first, const Counts& last) {
  std::vector<double> errors(1);
  errors.reserve(last - first + 1);
  double values = 0;     // That are cut off.
  double distances = 0;  // Of those, from the cut.
  for (; first != last; ++first) {
    errors.push_back(errors.back() + 2 * distances + values + *first / 4);
    distances += values + *first / 2;
    values += *first;
  }
  return errors;
}

// Rounding costs each value step^2 / 12 on average, and clipping its squared distance.
RealRange leastSquaresRange(const ActivationStatistics& statistics, int64_t steps,
                            double worthClipping) {
  const std::vector<double> counts = nonZeroCounts(statistics.histogram);
  const int64_t bins = std::ssize(counts);
  const auto zero = counts.begin() + statistics.histogram.binOfZero();
  const std::array sides{cuttingErrors(counts.begin(), zero),
                         cuttingErrors(counts.rbegin(), std::reverse_iterator(zero + 1))};
  const double total = std::reduce(counts.begin(), counts.end());
  const auto errorOf = [&](std::array<int64_t, 2> cut) {
    const double step = static_cast<double>(bins - cut[0] - cut[1]) / static_cast<double>(steps);
    return total * step * step / 12 + sides[0][cut[0]] + sides[1][cut[1]];
  };
  std::array<int64_t, 2> best{};
  double least = errorOf(best);
  for (int turn = 0; turn < 2 * kSearchRounds; ++turn) {
    const int side = turn % 2;
    const int64_t before = best[side];
    std::array<int64_t, 2> tried = best;
    // Cutting more only costs more, so no further cut can win once one costs that much alone.
    for (tried[side] = 0; tried[side] < std::ssize(sides[side]) && sides[side][tried[side]] < least;
         ++tried[side]) {
      if (const double error = errorOf(tried); error < least)
        std::tie(least, best) = std::pair(error, tried);
    }
    if (turn > 0 && best[side] == before) break;
  }
  if (errorOf(best) >= worthClipping * errorOf({})) best = {};
  return rangeOfBins(statistics, best[0], bins - best[1]);
}

// Of the values clipped to bins [first, last), from what `levels` codes keep of those inside.
double divergenceOf(const std::vector<double>& counts, int64_t first, int64_t last,
                    int64_t levels) {
  constexpr double kLeastCount = 1e-4;  // Keeps an empty level from giving infinity.
  std::vector<double> clipped(counts.begin() + first, counts.begin() + last);
  const double inside = std::reduce(clipped.begin(), clipped.end());
  clipped.front() += std::reduce(counts.begin(), counts.begin() + first);
  clipped.back() += std::reduce(counts.begin() + last, counts.end());
  const double total = std::reduce(clipped.begin(), clipped.end());
  if (inside == 0) return std::numeric_limits<double>::infinity();

  double divergence = 0;
  for (int64_t level = 0; level < levels; ++level) {
    const int64_t begin = level * (last - first) / levels;
    const int64_t end = (level + 1) * (last - first) / levels;
    const auto bins = std::span(clipped).subspan(begin, end - begin);
    const double held = std::reduce(counts.begin() + first + begin, counts.begin() + first + end);
    const auto filled = static_cast<double>(std::ssize(bins) - std::ranges::count(bins, 0.0));
    for (const double count : bins) {
      if (count == 0) continue;
      const double coded = std::max(held / filled, kLeastCount) / inside;
      divergence += count / total * std::log(count / total / coded);
    }
  }
  return divergence;
}

// Tries limits on the magnitude, for as long as each code has a bin.
RealRange divergenceRange(const ActivationStatistics& statistics, int64_t steps) {
  const std::vector<double> counts = nonZeroCounts(statistics.histogram);
  const int64_t bins = std::ssize(counts);
  const int64_t zero = statistics.histogram.binOfZero();
  const int64_t reach = std::max(zero, bins - zero);
  RealRange best{statistics.min, statistics.max};
  double least = std::numeric_limits<double>::infinity();
  for (int64_t candidate = kDivergenceCandidates; candidate > 0; --candidate) {
    const int64_t limit = reach * candidate / kDivergenceCandidates;
    const int64_t first = std::max<int64_t>(zero - limit, 0);
    const int64_t last = std::min(zero + limit, bins);
    if (last - first <= steps) break;
    // With only one bin filled, any limit that reaches it would seem to lose nothing.
    if (std::count(counts.begin() + first, counts.begin() + last, 0.0) > last - first - 2) break;
    const double divergence = divergenceOf(counts, first, last, steps + 1);
    if (divergence >= least) continue;
    least = divergence;
    best = rangeOfBins(statistics, first, last);
  }
  return best;
}

}  // namespace

RealRange chooseRange(const ActivationStatistics& statistics, RangeMethod method, int64_t steps,
                      double percentile) {
  if (method == RangeMethod::MinMax || statistics.histogram.counts().empty()) {
    return {statistics.min, statistics.max};
  }
  if (method == RangeMethod::Percentile) return percentileRange(statistics, percentile);
  if (method == RangeMethod::KlDivergence) return divergenceRange(statistics, steps);
  return leastSquaresRange(statistics, steps,
                           method == RangeMethod::Auto ? kWorthClippingUnasked : kWorthClipping);
}

}  // namespace lowerdeck
