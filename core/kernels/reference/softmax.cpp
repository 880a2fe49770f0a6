#include "core/kernels/reference/softmax.h"

#include <gemmlowp/fixedpoint/fixedpoint.h>

#include <bit>
#include <cmath>

namespace lowerdeck::kernels::reference {
namespace {

void softmaxOfRow(Codes input, const Exponentials& exponentials, ElementType outputType,
                  MutableCodes output) {
  const int32_t largest = std::ranges::max(input);
  uint64_t sum = 0;  // With 19 fractional bits.
  for (const int32_t code : input) sum += shiftRounded(exponentials[largest - code], 12);

  // sum = (1 + fraction) * 2^(bits - 1)
  const int bits = static_cast<int>(std::bit_width(sum));
  const auto fraction = static_cast<int32_t>(sum << (65 - bits) >> 33);
  const int64_t reciprocal = gemmlowp::one_over_one_plus_x_for_x_in_0_1(
                                 gemmlowp::FixedPoint<int32_t, 0>::FromRaw(fraction))
                                 .raw();
  const CodeRange range = codeRangeOf(outputType);
  const int shift = bits + 11 - 8 * static_cast<int>(sizeOf(outputType));
  std::ranges::transform(input, output.begin(), [&](int32_t code) {
    const int64_t share = shiftRoundedUp(reciprocal * exponentials[largest - code], 31);
    return range.clamp(shiftRounded(share, shift) + range.low);
  });
}

}  // namespace

Exponentials exponentialsOf(float scale, float beta, Rounding rounding) {
  using Exponent = gemmlowp::FixedPoint<int32_t, 31 - kSoftmaxBits>;
  const Multiplier multiplier = toMultiplier(std::ldexp(double{beta} * scale, kSoftmaxBits));
  const double radius = std::floor(std::ldexp(31.0, kSoftmaxBits - multiplier.shift));
  Exponentials exponentials{};
  for (int32_t d = 0; d < std::ssize(exponentials) && d <= radius; ++d) {
    const Exponent exponent = Exponent::FromRaw(rescale(-d, multiplier, rounding));
    exponentials[d] = gemmlowp::exp_on_negative_values(exponent).raw();
  }
  return exponentials;
}

void softmax(Codes input, int64_t classes, float scale, float beta, Rounding rounding,
             ElementType outputType, MutableCodes output) {
  softmax(input, classes, exponentialsOf(scale, beta, rounding), outputType, output);
}

void softmax(Codes input, int64_t classes, const Exponentials& exponentials, ElementType outputType,
             MutableCodes output) {
  for (size_t row = 0; row < input.size(); row += classes) {
    softmaxOfRow(input.subspan(row, classes), exponentials, outputType,
                 output.subspan(row, classes));
  }
}

}  // namespace lowerdeck::kernels::reference
