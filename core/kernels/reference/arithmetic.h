#pragma once

#include "core/kernels/coding.h"

// Element by element. The callers have broadcast both operands to the output's shape.
namespace lowerdeck::kernels::reference {

struct CodedSpan {
  Codes codes;
  Coding coding;
};

using BinaryKernel = void (*)(CodedSpan a, CodedSpan b, OutputStage stage, MutableCodes output);

// ADD and SUB work in steps of 2^-addBitsOf(type) of twice the larger input scale. The device
// aborts unless the output's step is larger than that.
inline int addBitsOf(ElementType type) { return type == ElementType::Int16 ? 15 : 20; }

// Brings both operands to one step, 2^-bits of twice the larger scale. What is made of them there
// is in that step to the given power.
struct Alignment {
  Multiplier forA;
  Multiplier forB;
  Multiplier forOutput;
};
Alignment alignmentOf(Coding a, Coding b, int bits, int power, Coding output);

void add(CodedSpan a, CodedSpan b, OutputStage stage, MutableCodes output);
void subtract(CodedSpan a, CodedSpan b, OutputStage stage, MutableCodes output);
void multiply(CodedSpan a, CodedSpan b, OutputStage stage, MutableCodes output);
void squaredDifference(CodedSpan a, CodedSpan b, OutputStage stage, MutableCodes output);
// `b` holds the slopes.
void prelu(CodedSpan a, CodedSpan b, OutputStage stage, MutableCodes output);

// These two compare codes, whatever they stand for.
void maximum(CodedSpan a, CodedSpan b, OutputStage stage, MutableCodes output);
void minimum(CodedSpan a, CodedSpan b, OutputStage stage, MutableCodes output);

}  // namespace lowerdeck::kernels::reference
