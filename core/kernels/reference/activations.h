#pragma once

#include <array>

#include "core/kernels/coding.h"

// A function of one int8 code has 256 results, so these kernels compute each of them once.
namespace lowerdeck::kernels::reference {

using CodeTable = std::array<int8_t, 256>;  // Entry 0 is for code -128.

void lookUp(const CodeTable& table, Codes input, MutableCodes output);

// QUANTIZE from int8.
CodeTable requantizeTable(Coding input, OutputStage stage);
CodeTable reluTable(Coding input, OutputStage stage);
// It only clamps, so the output is coded as the input is.
CodeTable relu6Table(Coding input);
CodeTable leakyReluTable(Coding input, float alpha, OutputStage stage);

// HARD_SWISH works in steps of 2^-kHardSwishBits of the input's. The device refuses it unless the
// output's step is larger than that.
inline constexpr int kHardSwishBits = 7;
CodeTable hardSwishTable(Coding input, Coding output);

inline constexpr Coding kProbabilityCoding{1.0F / 256, -128};  // Of LOGISTIC and SOFTMAX.
inline constexpr Coding kTanhCoding{1.0F / 128, 0};
CodeTable logisticTable(Coding input, Rounding rounding);
CodeTable tanhTable(Coding input, Rounding rounding);

}  // namespace lowerdeck::kernels::reference
