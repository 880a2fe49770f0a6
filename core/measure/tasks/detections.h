#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace lowerdeck {

struct Detection {
  std::array<float, 4> corners{};  // Left, top, right and bottom, in the model's own unit.
  float score = 0;
  int64_t label = 0;
};
using Detections = std::vector<Detection>;  // Of one picture, best first.

inline constexpr float kLeastDetectionScore = 0.05F;
inline constexpr float kSureDetectionScore = 0.3F;

// Intersection over union.
float overlapOf(const Detection& first, const Detection& second);

// Non-maximum suppression within each class. It sorts them, and keeps at most 100.
Detections withoutRivals(Detections all);

// For each of `found`, whether it takes one of `truth` that overlaps it so much.
std::vector<bool> matchesOf(const Detections& found, const Detections& truth, double leastOverlap);

// COCO's: at 101 recalls, and averaged over the classes that the truth has. Nothing if it has none.
std::optional<double> averagePrecision(std::span<const Detections> found,
                                       std::span<const Detections> truth, double leastOverlap);

}  // namespace lowerdeck
