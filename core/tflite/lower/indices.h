#pragma once

#include "core/tflite/lower/term.h"

namespace lowerdeck::lowering {

// ONNX counts a negative index from the end; TFLite refuses it.

// Constant indices, the i-th of which is into an axis of sizes[i % count].
Result<Ints> fromTheStart(Ints indices, const Ints& sizes);

// Input 1 without negative indices. There is one axis of input 0, or one for each index of input
// 1's last axis.
Result<Term> indicesOperand(Lowering& patch, const Ints& axes);

// The axes of input 0 that one tuple of indices addresses.
Result<Ints> addressedAxes(const Lowering& patch);

}  // namespace lowerdeck::lowering
