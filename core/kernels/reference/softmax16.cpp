#include <bit>
#include <cmath>

#include "core/kernels/reference/curve16.h"
#include "core/kernels/reference/softmax.h"

namespace lowerdeck::kernels::reference {
namespace {

void softmax16OfRow(Codes input, Multiplier multiplier, Rounding rounding, MutableCodes output) {
  // Over [-10, 0] and over [0, 1].
  constexpr float kStep = 2.0F / 65535;
  static const Curve16 exponential({10.0F / 65535, 32767}, kStep,
                                   [](float x) { return std::exp(x); });
  static const Curve16 reciprocal({1.0F / 65535, -32768}, kStep,
                                  [](float x) { return 1 / (1 + x); });

  const int32_t largest = std::ranges::max(input);
  int64_t sum = 0;
  for (size_t i = 0; i < input.size(); ++i) {
    output[i] = exponential(int64_t{rescale(input[i] - largest, multiplier, rounding)} + 32767);
    sum += output[i];
  }

  // sum = (1 + fraction) * 2^power
  const int power = static_cast<int>(std::bit_width(static_cast<uint64_t>(sum))) - 1;
  const int64_t fraction = shiftRoundedUp(sum << 16, power) - 65536;
  const int64_t share = reciprocal(fraction - 32768);
  for (int32_t& code : output) {
    code = CodeRange{0, 32767}.clamp(shiftRoundedUp(code * share, power));
  }
}

}  // namespace

void softmax16(Codes input, int64_t classes, float scale, float beta, Rounding rounding,
               MutableCodes output) {
  const Multiplier multiplier = toMultiplier(double{scale} * beta / (10.0 / 65535));
  for (size_t row = 0; row < input.size(); row += classes) {
    softmax16OfRow(input.subspan(row, classes), multiplier, rounding, output.subspan(row, classes));
  }
}

}  // namespace lowerdeck::kernels::reference
