#pragma once

#include "core/kernels/coding.h"

// The input is [count, output size]: the callers have moved the reduced axes to the front.
namespace lowerdeck::kernels::reference {

using ReductionKernel = void (*)(Codes input, Coding coding, OutputStage stage,
                                 MutableCodes output);

// From the sum of `count` centered codes to their mean.
Multiplier meanMultiplier(Coding input, Coding output, uint64_t count);

void reduceMean(Codes input, Coding coding, OutputStage stage, MutableCodes output);
void reduceSum(Codes input, Coding coding, OutputStage stage, MutableCodes output);

// These two compare codes, whatever they stand for.
void reduceMax(Codes input, Coding coding, OutputStage stage, MutableCodes output);
void reduceMin(Codes input, Coding coding, OutputStage stage, MutableCodes output);

}  // namespace lowerdeck::kernels::reference
