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
  const float whole = areaOf(a[2] - a[0], a[3] - a[1]) +
                      (second.isCrowd ? 0 : areaOf(b[2] - b[0], b[3] - b[1]) - shared);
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

Detections sureOnesOf(Detections all) {
  std::erase_if(all, [](const Detection& one) { return one.score <= kSureDetectionScore; });
  return all;
}

Ints matchesOf(const Detections& found, const Detections& truth, double leastOverlap) {
  Ints matches;
  for (const Detection& one : found) {
    int64_t best = -1;
    std::pair<bool, double> most;  // A single thing goes before a crowd, which many may take.
    for (int64_t i = 0; i < std::ssize(truth); ++i) {
      if (truth[i].label != one.label) continue;
      const std::pair<bool, double> fit{!truth[i].isCrowd, overlapOf(one, truth[i])};
      if (fit.second < leastOverlap || fit < most) continue;
      if (truth[i].isCrowd || std::ranges::count(matches, i) == 0)
        std::tie(most, best) = std::pair(fit, i);
    }
    matches.push_back(best);
  }
  return matches;
}

int64_t matchCountOf(const Detections& found, const Detections& truth) {
  return std::ssize(found) - std::ranges::count(matchesOf(found, truth, kSameBoxOverlap), -1);
}

std::optional<double> averagePrecision(std::span<const Detections> found,
                                       std::span<const Detections> truth, double leastOverlap) {
  std::map<int64_t, ClassTally> classes;
  for (size_t picture = 0; picture < found.size(); ++picture) {
    const Ints matches = matchesOf(found[picture], truth[picture], leastOverlap);
    for (size_t i = 0; const Detection& one : found[picture]) {
      const int64_t match = matches[i++];
      if (match < 0 || !truth[picture][match].isCrowd)
        classes[one.label].hits.emplace_back(one.score, match >= 0);
    }
    for (const Detection& one : truth[picture]) classes[one.label].truths += one.isCrowd ? 0 : 1;
  }
  std::erase_if(classes, [](const auto& entry) { return entry.second.truths == 0; });
  if (classes.empty()) return std::nullopt;
  double sum = 0;
  for (const auto& [label, tally] : classes) sum += precisionOverRecalls(tally);
  return sum / static_cast<double>(classes.size());
}

}  // namespace lowerdeck
