#pragma once

#include <array>

#include "core/kernels/coding.h"

namespace lowerdeck::kernels::reference {

// SOFTMAX works in steps of 2^-kSoftmaxBits. The device aborts unless beta * scale is larger.
inline constexpr int kSoftmaxBits = 26;

// Over each run of `classes` 8-bit codes. The output spreads [0, 1) over all codes of its type.
void softmax(Codes input, int64_t classes, float scale, float beta, Rounding rounding,
             ElementType outputType, MutableCodes output);

// Its steps. Entry d is exp(-beta * scale * d), with 31 fractional bits.
using Exponentials = std::array<int32_t, 256>;
Exponentials exponentialsOf(float scale, float beta, Rounding rounding);

// What an exponential adds to its row's sum, which has 19 fractional bits.
inline int64_t softmaxTermOf(int32_t exponential) { return shiftRounded(exponential, 12); }

// From an exponential to the code of its share of that sum.
class SoftmaxShare {
 public:
  SoftmaxShare(uint64_t sum, ElementType outputType);

  int32_t operator()(int32_t exponential) const {
    const int64_t share = shiftRoundedUp(reciprocal_ * exponential, 31);
    return range_.clamp(shiftRounded(share, shift_) + range_.low);
  }

 private:
  int64_t reciprocal_ = 0;
  int shift_ = 0;
  CodeRange range_;
};

// The same from int16 to int16, whose output has scale 2^-15 and zero point 0.
void softmax16(Codes input, int64_t classes, float scale, float beta, Rounding rounding,
               MutableCodes output);

}  // namespace lowerdeck::kernels::reference
