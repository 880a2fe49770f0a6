#include "core/kernels/reference/arithmetic.h"

#include <functional>

namespace lowerdeck::kernels::reference {
namespace {

// Calls combine() with each pair of centered codes.
template <class Combine>
void forEachPair(CodedSpan a, CodedSpan b, MutableCodes output, Combine combine) {
  for (size_t i = 0; i < output.size(); ++i) {
    output[i] = combine(a.codes[i] - a.coding.zeroPoint, b.codes[i] - b.coding.zeroPoint);
  }
}

// Brings both operands to one step, 2^-bits of twice the larger scale, and combines them there.
// The result is in that step to the given power. Real is the precision of the scale arithmetic.
template <class Real, class Combine>
void combineAligned(CodedSpan a, CodedSpan b, int bits, int power, OutputStage stage,
                    MutableCodes output, Combine combine) {
  const Real common = 2 * Real{std::max(a.coding.scale, b.coding.scale)};
  const Multiplier forA = toMultiplier(a.coding.scale / common);
  const Multiplier forB = toMultiplier(b.coding.scale / common);
  const Real numerator = power == 2 ? common * common : common;
  const Multiplier forOutput =
      toMultiplier(numerator / (static_cast<Real>(1 << (bits * power)) * stage.coding.scale));
  forEachPair(a, b, output, [=](int32_t x, int32_t y) {
    return stage.encode(
        combine(rescale(x << bits, forA, stage.rounding), rescale(y << bits, forB, stage.rounding)),
        forOutput);
  });
}

// TFLite Micro has no uint8 kernels, and LiteRT's differ from its others in the precision of
// their scale arithmetic.
bool followsLitert(OutputStage stage) { return stage.coding.type == ElementType::UInt8; }

Multiplier productMultiplier(float first, float second, OutputStage stage) {
  if (followsLitert(stage)) return toMultiplier(first * second / stage.coding.scale);
  return toMultiplier(double{first} * second / stage.coding.scale);
}

}  // namespace

void add(CodedSpan a, CodedSpan b, OutputStage stage, MutableCodes output) {
  combineAligned<double>(a, b, addBitsOf(stage.coding.type), 1, stage, output, std::plus());
}

void subtract(CodedSpan a, CodedSpan b, OutputStage stage, MutableCodes output) {
  const auto combine = followsLitert(stage) ? combineAligned<double, std::minus<>>
                                            : combineAligned<float, std::minus<>>;
  combine(a, b, addBitsOf(stage.coding.type), 1, stage, output, {});
}

void squaredDifference(CodedSpan a, CodedSpan b, OutputStage stage, MutableCodes output) {
  combineAligned<double>(
      a, b, stage.coding.type == ElementType::Int16 ? 0 : 7, 2, stage, output,
      [](int64_t x, int64_t y) { return static_cast<int32_t>((x - y) * (x - y)); });
}

void multiply(CodedSpan a, CodedSpan b, OutputStage stage, MutableCodes output) {
  const Multiplier multiplier = productMultiplier(a.coding.scale, b.coding.scale, stage);
  forEachPair(a, b, output, [=](int32_t x, int32_t y) { return stage.encode(x * y, multiplier); });
}

void prelu(CodedSpan a, CodedSpan b, OutputStage stage, MutableCodes output) {
  const Multiplier positive = productMultiplier(a.coding.scale, 1, stage);
  const Multiplier negative = productMultiplier(a.coding.scale, b.coding.scale, stage);
  forEachPair(a, b, output, [=](int32_t x, int32_t slope) {
    return x >= 0 ? stage.encode(x, positive) : stage.encode(x * slope, negative);
  });
}

void maximum(CodedSpan a, CodedSpan b, OutputStage /*stage*/, MutableCodes output) {
  std::ranges::transform(a.codes, b.codes, output.begin(), std::ranges::max);
}

void minimum(CodedSpan a, CodedSpan b, OutputStage /*stage*/, MutableCodes output) {
  std::ranges::transform(a.codes, b.codes, output.begin(), std::ranges::min);
}

}  // namespace lowerdeck::kernels::reference
