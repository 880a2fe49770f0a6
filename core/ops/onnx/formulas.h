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

// What stands in for a Random operator where Lowerdeck runs a model: the same numbers for the same
// shape and `seed`, so that results can be compared and repeated.
ValueId spellRepeatableNoise(Builder& builder, const OnnxOp& random, const ValueIds& inputs,
                             int64_t seed);
bool isRandom(const OnnxOp& op);

}  // namespace lowerdeck
