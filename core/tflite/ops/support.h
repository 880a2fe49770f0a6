#pragma once

#include <string>

#include "core/tflite/ops/builtin.h"
#include "core/tflite/targets.h"

// What each target runs.
namespace lowerdeck::tfl {

// Whether there is a kernel for data of this type (see dataInputOf). Only the element type, and
// whether it is quantized, matter.
bool hasKernel(Target target, Builtin builtin, const TensorType& data);
bool hasFloatKernel(Target target, Builtin builtin);

// Codes serve these badly, so they are quantized only for an NPU, which has a table for each.
inline bool isSteepCurve(Builtin builtin) {
  return builtin == Builtin::EXP || builtin == Builtin::LOG || builtin == Builtin::RSQRT;
}

// The most axes that an input or output may have.
int64_t maxRank(Target target, Builtin builtin);
int64_t maxInputs(Target target, Builtin builtin);

// Says what keeps the target from running the operator on these inputs and outputs.
Result<void> checkSupport(Target target, Builtin builtin, const Operands& inputs,
                          const Operands& outputs);

}  // namespace lowerdeck::tfl
