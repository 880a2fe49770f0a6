#pragma once

#include "core/ops/onnx/onnx_op.h"
#include "core/tflite/ops/operands.h"

namespace lowerdeck::tfl {

// Inputs: data, and how many times each axis is repeated.
struct Tile {
  static constexpr Builtin kBuiltin = Builtin::TILE;

  OpDescription describe(const Operands& operands) const {
    return {.summary = intsText(*operands[1]),
            .category = OpCategory::Movement,
            .inputNames = {"input", "repeats"}};
  }

  Result<Types> infer(const Operands& operands, int) const {
    TRY(checkOperands(operands, 2));
    Shape shape = operands[0]->type.shape;
    const Ints repeats = TRY(sizesIn(*operands[1]));
    if (repeats.size() != shape.size())
      return fail("There are {} repeats for {}.", repeats.size(), shapeText(shape));
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      shape[axis] = shape[axis] == kFreeDim || !operands[1]->constant
                        ? kFreeDim
                        : TRY(checkedElementCount({shape[axis], repeats[axis]}));
    }
    return outputLike(*operands[0], shape);
  }

  Result<ValueIds> spell(Builder& builder, const ValueIds& inputs, int) const {
    const ValueId repeats = listOf(builder, inputs[1]);
    return ValueIds{addOnnx(builder, "Tile", {inputs[0], repeats})};
  }
};

// Inputs: data, and the shape to broadcast it to.
struct BroadcastTo {
  static constexpr Builtin kBuiltin = Builtin::BROADCAST_TO;

  OpDescription describe(const Operands& operands) const {
    return {.summary = intsText(*operands[1]),
            .category = OpCategory::Movement,
            .inputNames = {"input", "shape"}};
  }

  Result<Types> infer(const Operands& operands, int) const {
    TRY(checkOperands(operands, 2));
    const Shape shape = TRY(sizesIn(*operands[1]));
    const Shape both = TRY(broadcastShapes(operands[0]->type.shape, shape));
    if (!operands[1]->constant) return outputLike(*operands[0], both);
    TRY(checkedElementCount(shape));
    if (!fitsPattern(shape, both)) {
      return fail("Cannot broadcast {} to {}.", shapeText(operands[0]->type.shape),
                  shapeText(shape));
    }
    return outputLike(*operands[0], shape);
  }

  Result<ValueIds> spell(Builder& builder, const ValueIds& inputs, int) const {
    const ValueId shape = listOf(builder, inputs[1]);
    return ValueIds{addOnnx(builder, "Expand", {inputs[0], shape})};
  }
};

}  // namespace lowerdeck::tfl
