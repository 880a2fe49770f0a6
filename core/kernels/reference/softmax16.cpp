#include <array>
#include <bit>
#include <cmath>

#include "core/kernels/reference/softmax.h"

namespace lowerdeck::kernels::reference {
namespace {

// A function of an int16 code, as 512 straight pieces. Its results have 15 fractional bits.
class Curve16 {
 public:
  // TFLite Micro builds its tables in float32, and every rounding here shows in them.
  Curve16(Coding input, float (*function)(float)) {
    const float low = input.scale * static_cast<float>(kCodes.low - input.zeroPoint);
    const float high = input.scale * static_cast<float>(kCodes.high - input.zeroPoint);
    const float step = (high - low) / kPieces;
    constexpr float kOutputScale = 2.0F / 65535;
    constexpr float kStepsPerUnit = 65536 / (kOutputScale * 32767 - kOutputScale * -32768);
    const auto stepsAt = [&](float x) { return function(x) * kStepsPerUnit; };
    for (int i = 0; i < kPieces; ++i) {
      // Each knot takes half of the error that interpolation makes midway to the next.
      const float x = low + static_cast<float>(i) * step;
      const float knot = std::round(stepsAt(x));
      const float next = stepsAt(low + static_cast<float>(i + 1) * step);
      const float error = std::round((next + knot) / 2) - std::round(stepsAt(x + step / 2));
      knots_[i] = kCodes.clamp(std::llround(knot - std::round(error / 2)));
    }
    knots_.back() = kCodes.clamp(std::llround(stepsAt(high)));
  }

  // The code saturates.
  int32_t operator()(int64_t code) const {
    const int32_t position = kCodes.clamp(code) - kCodes.low;
    const int32_t piece = position / 128;
    const int64_t rise = int64_t{knots_[piece + 1] - knots_[piece]} * (position % 128);
    return knots_[piece] + static_cast<int32_t>(shiftRoundedUp(rise, 7));
  }

 private:
  static constexpr CodeRange kCodes{-32768, 32767};
  static constexpr int kPieces = 512;
  std::array<int32_t, kPieces + 1> knots_{};
};

void softmax16OfRow(Codes input, Multiplier multiplier, Rounding rounding, MutableCodes output) {
  // Over [-10, 0] and over [0, 1].
  static const Curve16 exponential({10.0F / 65535, 32767}, [](float x) { return std::exp(x); });
  static const Curve16 reciprocal({1.0F / 65535, -32768}, [](float x) { return 1 / (1 + x); });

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
