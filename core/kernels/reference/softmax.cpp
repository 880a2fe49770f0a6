#include "core/kernels/reference/softmax.h"

#include <gemmlowp/fixedpoint/fixedpoint.h>

#include <bit>
#include <cmath>

namespace lowerdeck::kernels::reference {

SoftmaxShare::SoftmaxShare(uint64_t sum, ElementType outputType) : range_(codeRangeOf(outputType)) {
  // sum = (1 + fraction) * 2^(bits - 1)
  const int bits = static_cast<int>(std::bit_width(sum));
  const auto fraction = static_cast<int32_t>(sum << (65 - bits) >> 33);
  reciprocal_ = gemmlowp::one_over_one_plus_x_for_x_in_0_1(
                    gemmlowp::FixedPoint<int32_t, 0>::FromRaw(fraction))
                    .raw();
  shift_ = bits + 11 - 8 * static_cast<int>(sizeOf(outputType));
}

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
  const Exponentials exponentials = exponentialsOf(scale, beta, rounding);
  for (size_t first = 0; first < input.size(); first += classes) {
    const Codes row = input.subspan(first, classes);
    const int32_t largest = std::ranges::max(row);
    uint64_t sum = 0;
    for (const int32_t code : row) sum += softmaxTermOf(exponentials[largest - code]);
    const SoftmaxShare share(sum, outputType);
    std::ranges::transform(row, &output[first],
                           [&](int32_t code) { return share(exponentials[largest - code]); });
  }
}

}  // namespace lowerdeck::kernels::reference
