#pragma once

#include <array>

#include "core/kernels/coding.h"

namespace lowerdeck::kernels::reference {

// SOFTMAX works in steps of 2^-kSoftmaxBits. The device aborts unless beta * scale is larger.
inline constexpr int kSoftmaxBits = 26;

// Over each run of `classes` 8-bit codes. The output spreads [0, 1) over all codes of its type.
void softmax(Codes input, int64_t classes, float scale, float beta, Rounding rounding,
             ElementType outputType, MutableCodes output);

// The same in two steps, for many inputs. Entry d is exp(-beta * scale * d), with 31 fractional
// bits.
using Exponentials = std::array<int32_t, 256>;
Exponentials exponentialsOf(float scale, float beta, Rounding rounding);
void softmax(Codes input, int64_t classes, const Exponentials& exponentials, ElementType outputType,
             MutableCodes output);

// The same from int16 to int16, whose output has scale 2^-15 and zero point 0.
void softmax16(Codes input, int64_t classes, float scale, float beta, Rounding rounding,
               MutableCodes output);

}  // namespace lowerdeck::kernels::reference
