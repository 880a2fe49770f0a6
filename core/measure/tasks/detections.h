#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>
#include "core/samples/truth/boxes.h"

namespace lowerdeck {

inline constexpr float kLeastDetectionScore = 0.05F;
inline constexpr float kSureDetectionScore = 0.3F;
inline constexpr double kSameBoxOverlap = 0.5;

// Intersection over union. With a crowd as the second, it is over the first alone.
float overlapOf(const Detection& first, const Detection& second);

// Non-maximum suppression within each class. It sorts them, and keeps at most 100.
Detections withoutRivals(Detections all);

Detections sureOnesOf(Detections all);

// For each of `found`, the index of the one of `truth` that it takes, or -1. They overlap so much.
Ints matchesOf(const Detections& found, const Detections& truth, double leastOverlap);

// How many of `found` take one of `truth` that they overlap by half.
int64_t matchCountOf(const Detections& found, const Detections& truth);

// COCO's: at 101 recalls, and averaged over the classes that the truth has. Nothing if it has none.
std::optional<double> averagePrecision(std::span<const Detections> found,
                                       std::span<const Detections> truth, double leastOverlap);

}  // namespace lowerdeck
