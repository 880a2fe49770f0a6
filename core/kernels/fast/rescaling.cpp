#include "core/kernels/fast/rescaling.h"

#include <cstring>
#include <vector>

namespace lowerdeck::kernels::fast {
namespace {

constexpr uint64_t powerOfTwo(int exponent) { return uint64_t{1} << exponent; }

// A multiplier of 0 gives 0 with any shift, and the quickest forms like one.
int rightShiftOf(Multiplier multiplier) { return multiplier.value == 0 ? 1 : -multiplier.shift; }

RescaleForm quickestForm(const LaneScaling& scaling, RescaleRule rule) {
  const int shift = rightShiftOf(scaling.multiplier);
  if (rule.wide || shift < 0) return RescaleForm::General;
  if (scaling.reach + powerOfTwo(shift) / 2 + 1 >= powerOfTwo(31)) return RescaleForm::General;
  const bool tiesGoUp = rule.rounding == Rounding::Single || rule.dropsNegatives || shift == 0;
  return tiesGoUp ? RescaleForm::TiesUp : RescaleForm::TiesAway;
}

RescaleForm commonForm(std::span<const LaneScaling> scalings, RescaleRule rule) {
  RescaleForm form = RescaleForm::TiesUp;
  bool allShift = true;
  for (const LaneScaling& scaling : scalings) {
    form = std::max(form, quickestForm(scaling, rule));
    allShift = allShift && rightShiftOf(scaling.multiplier) > 0;
  }
  return form == RescaleForm::TiesAway && !allShift ? RescaleForm::General : form;
}

// One lane of each row. All of it wraps.
struct LaneTerms {
  uint64_t start = 0;
  uint64_t multiplier = 0;
  uint64_t offset = 0;
  int shift = 0;
  int wideShift = 0;
  uint64_t tie = 0;
};

LaneTerms quickTerms(const LaneScaling& scaling, RescaleForm form, Rounding rounding) {
  const int shift = rightShiftOf(scaling.multiplier);
  const uint64_t doubled = 2 * static_cast<uint64_t>(scaling.multiplier.value);
  uint64_t offset = powerOfTwo(31 + shift) - doubled * powerOfTwo(31);
  if (rounding == Rounding::Double && shift > 0) offset += powerOfTwo(31);
  // The loop gives this 1 back to sums that are not negative.
  if (form == RescaleForm::TiesAway) offset -= powerOfTwo(32);
  return {scaling.bias + powerOfTwo(31), doubled, offset, shift};
}

LaneTerms generalTerms(const LaneScaling& scaling, RescaleRule rule) {
  const auto bias = static_cast<uint64_t>(scaling.bias);
  const auto value = static_cast<uint64_t>(scaling.multiplier.value);
  const int shift = scaling.multiplier.shift;
  if (rule.wide) {
    const auto half = static_cast<uint64_t>(upperHalfOf(scaling.multiplier));
    return {0, half, bias * half + powerOfTwo(14 - shift), 0, 15 - shift};
  }
  if (rule.rounding == Rounding::Single) {
    return {bias, value, powerOfTwo(30 - shift), 0, 31 - shift};
  }
  if (shift >= 0) return {bias, value, powerOfTwo(30), shift, 31};
  return {bias, value, powerOfTwo(30) + powerOfTwo(30 - shift), 0, 31 - shift, powerOfTwo(31)};
}

void writeLane(const LaneTerms& terms, int64_t lane, int64_t lanes, bool general, int32_t* table) {
  using enum RescaleRow;
  const auto at = [&](RescaleRow row, int64_t index) {
    return table + static_cast<int64_t>(row) * lanes + index;
  };
  const bool odd = lane % 2 == 1;
  const int64_t pair = lane - lane % 2;
  *at(Start, lane) = static_cast<int32_t>(terms.start);
  *at(odd ? OddMultiplier : Multiplier, pair) = static_cast<int32_t>(terms.multiplier);
  std::memcpy(at(odd ? OddOffset : EvenOffset, pair), &terms.offset, sizeof terms.offset);
  *at(Shift, lane) = terms.shift;
  if (!general) return;
  *at(odd ? OddShift : EvenShift, pair) = terms.wideShift;
  *at(Tie, lane) = static_cast<int32_t>(terms.tie);
}

}  // namespace

RescaleRule rescaleRuleOf(const OutputStage& stage, int accumulatorBits) {
  return {stage.rounding, stage.range.low >= stage.coding.zeroPoint, accumulatorBits == 64};
}

Rescaling rescalingOf(std::span<const LaneScaling> scalings, int64_t lanes, RescaleRule rule) {
  Rescaling rescaling{commonForm(scalings, rule)};
  const bool general = rescaling.form == RescaleForm::General;
  const auto rows = static_cast<int64_t>(general ? RescaleRow::Count : RescaleRow::EvenShift);
  rescaling.stride = rows * lanes;
  rescaling.tables.resize(rows * scalings.size());
  for (int64_t vector = 0; vector * lanes < std::ssize(scalings); ++vector) {
    for (int64_t lane = 0; lane < lanes; ++lane) {
      const LaneScaling& scaling = scalings[vector * lanes + lane];
      writeLane(general ? generalTerms(scaling, rule)
                        : quickTerms(scaling, rescaling.form, rule.rounding),
                lane, lanes, general, &rescaling.tables[vector * rescaling.stride]);
    }
  }
  return rescaling;
}

Rescaling rescalingOf(const LaneScaling& scaling, int64_t lanes, RescaleRule rule) {
  return rescalingOf(std::vector(lanes, scaling), lanes, rule);
}

int64_t reachOf(Coding coding) {
  const CodeRange range = codeRangeOf(coding.type);
  return std::max(int64_t{range.high} - coding.zeroPoint, int64_t{coding.zeroPoint} - range.low);
}

}  // namespace lowerdeck::kernels::fast
