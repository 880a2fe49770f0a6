#pragma once

#include <vector>

#include "core/kernels/coding.h"

// A function of one code has few results, so these kernels compute each of them once.
namespace lowerdeck::kernels::reference {

struct CodeTable {
  int32_t lowest = 0;  // The code that the first result is for.
  std::vector<int32_t> results;

  int32_t operator[](int32_t code) const { return results[code - lowest]; }
};

void lookUp(const CodeTable& table, Codes input, MutableCodes output);

// QUANTIZE from other codes, which may be int32.
void requantize(Codes input, Coding coding, OutputStage stage, MutableCodes output);
// What CONCATENATION does to a uint8 input that is not coded as its output is.
CodeTable concatenationTable(Coding input, Coding output);

CodeTable reluTable(Coding input, OutputStage stage);
// Signed codes are only clamped, as if the output were coded as the input is.
CodeTable relu6Table(Coding input, Coding output, Rounding rounding);
CodeTable leakyReluTable(Coding input, float alpha, OutputStage stage);

// HARD_SWISH works in steps of 2^-kHardSwishBits of the input's. The device refuses it unless the
// output's step is larger than that.
inline constexpr int kHardSwishBits = 7;
CodeTable hardSwishTable(Coding input, Coding output);

// For int8.
inline constexpr Coding kProbabilityCoding{1.0F / 256, -128};  // Of LOGISTIC and SOFTMAX.
inline constexpr Coding kTanhCoding{1.0F / 128, 0};
// The codings that the device demands for int8, uint8 or int16.
Coding probabilityCodingOf(ElementType type);
Coding tanhCodingOf(ElementType type);

CodeTable logisticTable(Coding input, Rounding rounding);
CodeTable tanhTable(Coding input, Rounding rounding);

// For int8 and int16. Up to 0, the logarithm is the lowest code and 1 / sqrt(x) the highest.
CodeTable expTable(Coding input, Coding output);
CodeTable logTable(Coding input, Coding output);
CodeTable rsqrtTable(Coding input, OutputStage stage);

}  // namespace lowerdeck::kernels::reference
