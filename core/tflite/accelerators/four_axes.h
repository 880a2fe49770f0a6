#pragma once

#include "core/tflite/lower/lowering.h"

namespace lowerdeck::lowering {

// The patch's node between RESHAPEs, on tensors that all have 4 axes. Empty for an operator that
// has no such form.
ValueIds onFourAxes(Lowering& patch);

}  // namespace lowerdeck::lowering
