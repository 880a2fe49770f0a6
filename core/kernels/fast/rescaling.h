#pragma once

#include <hwy/aligned_allocator.h>

#include <span>

#include "core/kernels/coding.h"

// rescale() and rescaleWide(), laid out for vectors. With x the sum, M the multiplier and n its
// right shift, two roundings in a row are one: (xM + 2^30 + 2^(30+n) - [x < 0] 2^31) >> (31 + n).
namespace lowerdeck::kernels::fast {

// From the quickest. The first two need a multiplier below 1 and sums that stay clear of 2^31. They
// take x + 2^31 times 2M without signs, which puts the result in the upper half of the product.
enum class RescaleForm {
  TiesUp,    // One rounding, or two where all that is negative is clamped away.
  TiesAway,  // Two roundings.
  General,   // In 64 bits, wrapping where the device does.
};

// The vectors of a table for one vector of sums. Products have 64 bits, so the even and the odd
// lanes are multiplied apart.
enum class RescaleRow {
  Start,  // Added to the sum.
  Multiplier,
  OddMultiplier,
  EvenOffset,  // 64 bits, added to the product.
  OddOffset,
  Shift,      // In the general form the left shift. The rest is for that form only.
  EvenShift,  // 64 bits
  OddShift,
  Tie,  // 2^31 where a negative sum takes that off its product.
  Count,
};

// What becomes of the sums in one lane.
struct LaneScaling {
  Multiplier multiplier;
  int64_t bias = 0;
  int64_t reach = 0;  // No sum with its bias is further from 0.
};

struct Rescaling {
  RescaleForm form = RescaleForm::General;
  int64_t stride = 0;  // From one table to the next.
  hwy::AlignedVector<int32_t> tables;

  const int32_t* table(int64_t vector) const { return tables.data() + vector * stride; }
};

struct RescaleRule {
  Rounding rounding = Rounding::Double;
  bool dropsNegatives = false;
  bool wide = false;  // As rescaleWide().
};
RescaleRule rescaleRuleOf(const OutputStage& stage, int accumulatorBits = 32);

// `scalings` fills whole vectors of `lanes`.
Rescaling rescalingOf(std::span<const LaneScaling> scalings, int64_t lanes, RescaleRule rule);
// One table, the same in each lane.
Rescaling rescalingOf(const LaneScaling& scaling, int64_t lanes, RescaleRule rule);

// How rescaled sums are stored: plus the zero point, and clamped.
struct Encoding {
  ElementType type = ElementType::Int8;
  int32_t zeroPoint = 0;
  CodeRange range;
};
inline Encoding encodingOf(const OutputStage& stage) {
  return {stage.coding.type, stage.coding.zeroPoint, stage.range};
}

// How far a code can be from its zero point.
int64_t reachOf(Coding coding);

}  // namespace lowerdeck::kernels::fast
