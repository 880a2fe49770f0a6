#include "core/measure/tasks/detections.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace lowerdeck {
namespace {

struct ClassTally {
  std::vector<std::pair<float, bool>> hits;  // By score.
  int64_t truths = 0;
};

double precisionOverRecalls(ClassTally tally) {
  constexpr int kRecalls = 101;
  std::ranges::stable_sort(tally.hits, std::greater(), &std::pair<float, bool>::first);
  std::array<double, kRecalls> best{};
  int64_t right = 0;
  for (int64_t seen = 0; const auto& [score, isHit] : tally.hits) {
    right += isHit ? 1 : 0;
    double& precision = best[(kRecalls - 1) * right / tally.truths];
    precision = std::max(precision, static_cast<double>(right) / static_cast<double>(++seen));
  }
  double sum = 0;
  double later = 0;
  for (int recall = kRecalls - 1; recall >= 0; --recall)
    sum += later = std::max(later, best[recall]);
  return sum / kRecalls;
}

}  // namespace

float overlapOf(const Detection& first, const Detection& second) {
  const auto areaOf = [](float width, float height) {
    return std::max(width, 0.0F) * std::max(height, 0.0F);
  };
  const auto& [a, b] = std::tie(first.corners, second.corners);
  const float shared = areaOf(std::min(a[2], b[2]) - std::max(a[0], b[0]),
                              std::min(a[3], b[3]) - std::max(a[1], b[1]));
  const float whole = areaOf(a[2] - a[0], a[3] - a[1]) + areaOf(b[2] - b[0], b[3] - b[1]) - shared;
  if (a == b) return 1;
  return whole > 0 ? shared / whole : 0;
}

Detections withoutRivals(Detections all) {
  constexpr size_t kMostDetections = 100;
  constexpr float kRivalOverlap = 0.45F;
  std::ranges::stable_sort(all, std::greater(), &Detection::score);
  Detections kept;
  for (const Detection& one : all) {
    const auto isRival = [&](const Detection& better) {
      return better.label == one.label && overlapOf(better, one) > kRivalOverlap;
    };
    if (std::ranges::none_of(kept, isRival)) kept.push_back(one);
    if (kept.size() == kMostDetections) break;
  }
  return kept;
}

std::vector<bool> matchesOf(const Detections& found, const Detections& truth, double leastOverlap) {
  std::vector<bool> taken(truth.size());
  std::vector<bool> matches;
  for (const Detection& one : found) {
    std::optional<size_t> best;
    double most = leastOverlap;
    for (size_t i = 0; i < truth.size(); ++i) {
      const double overlap = taken[i] || truth[i].label != one.label ? 0 : overlapOf(one, truth[i]);
      if (overlap >= most) std::tie(most, best) = std::pair(overlap, i);
    }
    if (best) taken[*best] = true;
    matches.push_back(best.has_value());
  }
  return matches;
}

std::optional<double> averagePrecision(std::span<const Detections> found,
                                       std::span<const Detections> truth, double leastOverlap) {
  std::map<int64_t, ClassTally> classes;
  for (size_t picture = 0; picture < found.size(); ++picture) {
    const std::vector<bool> matches = matchesOf(found[picture], truth[picture], leastOverlap);
    for (size_t i = 0; const Detection& one : found[picture])
      classes[one.label].hits.emplace_back(one.score, matches[i++]);
    for (const Detection& one : truth[picture]) ++classes[one.label].truths;
  }
  std::erase_if(classes, [](const auto& entry) { return entry.second.truths == 0; });
  if (classes.empty()) return std::nullopt;
  double sum = 0;
  for (const auto& [label, tally] : classes) sum += precisionOverRecalls(tally);
  return sum / static_cast<double>(classes.size());
}

}  // namespace lowerdeck
