#include "core/kernels/reference/arithmetic.h"

#include <functional>

#include "core/kernels/products.h"

namespace lowerdeck::kernels::reference {
namespace {

// Calls combine() with each pair of centered codes.
template <class Combine>
void forEachPair(CodedSpan a, CodedSpan b, MutableCodes output, Combine combine) {
  for (size_t i = 0; i < output.size(); ++i) {
    output[i] = combine(a.codes[i] - a.coding.zeroPoint, b.codes[i] - b.coding.zeroPoint);
  }
}

template <class Combine>
void combineAligned(CodedSpan a, CodedSpan b, int bits, int power, OutputStage stage,
                    MutableCodes output, Combine combine) {
  const Alignment by = alignmentOf(a.coding, b.coding, bits, power, stage.coding);
  forEachPair(a, b, output, [=](int32_t x, int32_t y) {
    return stage.encode(combine(rescale(x << bits, by.forA, stage.rounding),
                                rescale(y << bits, by.forB, stage.rounding)),
                        by.forOutput);
  });
}

}  // namespace

Alignment alignmentOf(Coding a, Coding b, int bits, int power, Coding output) {
  const double common = 2 * double{std::max(a.scale, b.scale)};
  const double numerator = power == 2 ? common * common : common;
  return {toMultiplier(a.scale / common), toMultiplier(b.scale / common),
          toMultiplier(numerator / (static_cast<double>(1 << (bits * power)) * output.scale))};
}

void add(CodedSpan a, CodedSpan b, OutputStage stage, MutableCodes output) {
  combineAligned(a, b, addBitsOf(stage.coding.type), 1, stage, output, std::plus());
}

void subtract(CodedSpan a, CodedSpan b, OutputStage stage, MutableCodes output) {
  combineAligned(a, b, addBitsOf(stage.coding.type), 1, stage, output, std::minus());
}

void squaredDifference(CodedSpan a, CodedSpan b, OutputStage stage, MutableCodes output) {
  combineAligned(a, b, stage.coding.type == ElementType::Int16 ? 0 : 7, 2, stage, output,
                 [](int64_t x, int64_t y) { return static_cast<int32_t>((x - y) * (x - y)); });
}

void multiply(CodedSpan a, CodedSpan b, OutputStage stage, MutableCodes output) {
  const Multiplier multiplier =
      channelMultiplier(a.coding.scale, b.coding.scale, stage.coding.scale);
  forEachPair(a, b, output, [=](int32_t x, int32_t y) { return stage.encode(x * y, multiplier); });
}

void prelu(CodedSpan a, CodedSpan b, OutputStage stage, MutableCodes output) {
  const Multiplier positive = toMultiplier(double{a.coding.scale} / stage.coding.scale);
  const Multiplier negative = channelMultiplier(a.coding.scale, b.coding.scale, stage.coding.scale);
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
