#pragma once

#include "core/kernels/fast/element_loops.h"

namespace lowerdeck::kernels::fast {

// Two int8 codes make this many pairs.
inline constexpr int64_t kCodePairs = 1 << 16;

// One multiply-add and a shift that give the results of `exact` for every pair of int8 codes. Most
// sums have them. Each ratio is an operand's scale over the output's, negative if it is subtracted.
std::optional<LinearSumPass> linearSumLike(const PairLoop& exact, double firstRatio,
                                           double secondRatio, const Encoding& encoding);

}  // namespace lowerdeck::kernels::fast
