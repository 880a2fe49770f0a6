#pragma once

#include "core/ops/onnx/onnx_op.h"

// Functions that other formats have and ONNX lacks.
namespace lowerdeck {

ValueId spellFloorMod(Builder& builder, ValueId x, ValueId y);
ValueId spellFloorDiv(Builder& builder, ValueId x, ValueId y);
ValueId spellAtan2(Builder& builder, ValueId y, ValueId x);
// A mirror image that repeats the edge. The shape is fixed, and `pads` has all starts, then all
// ends.
ValueId spellSymmetricPad(Builder& builder, ValueId input, const Ints& pads);

}  // namespace lowerdeck
