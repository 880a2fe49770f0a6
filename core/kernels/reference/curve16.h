#pragma once

#include <array>
#include <cmath>

#include "core/kernels/coding.h"

namespace lowerdeck::kernels::reference {

// A function of an int16 code, as 512 straight pieces.
class Curve16 {
 public:
  // TFLite Micro builds its tables in float32, and every rounding here shows in them.
  template <class Function>
  Curve16(Coding input, float outputScale, const Function& function) {
    const float low = input.scale * static_cast<float>(kCodes.low - input.zeroPoint);
    const float high = input.scale * static_cast<float>(kCodes.high - input.zeroPoint);
    const float step = (high - low) / kPieces;
    const float stepsPerUnit = 65536 / (outputScale * 32767 - outputScale * -32768);
    const auto stepsAt = [&](float x) {
      return std::clamp(function(x) * stepsPerUnit, -0x1p60F, 0x1p60F);
    };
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

}  // namespace lowerdeck::kernels::reference
