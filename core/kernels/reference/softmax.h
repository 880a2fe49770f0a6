#pragma once

#include "core/kernels/coding.h"

namespace lowerdeck::kernels::reference {

// SOFTMAX works in steps of 2^-kSoftmaxBits. The device aborts unless beta * scale is larger.
inline constexpr int kSoftmaxBits = 26;

// Over each run of `classes` codes. The output has kProbabilityCoding.
void softmax(Codes input, int64_t classes, float scale, float beta, Rounding rounding,
             MutableCodes output);

}  // namespace lowerdeck::kernels::reference
