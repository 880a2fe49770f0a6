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
    const Ints repeats = TRY(intsOf(*operands[1], std::ssize(shape)));
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      shape[axis] = TRY(checkedElementCount({shape[axis], repeats[axis]}));
    }
    return outputLike(*operands[0], shape);
  }

  Result<ValueIds> spell(Builder& builder, const ValueIds& inputs, int) const {
    const ValueId repeats = builder.int64s(TRY(intsOf(builder.value(inputs[1]))), "repeats");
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
    const Shape shape = TRY(intsOf(*operands[1]));
    TRY(checkedElementCount(shape));
    if (TRY(broadcastShapes(operands[0]->type.shape, shape)) != shape) {
      return fail("Cannot broadcast {} to {}.", shapeText(operands[0]->type.shape),
                  shapeText(shape));
    }
    return outputLike(*operands[0], shape);
  }

  Result<ValueIds> spell(Builder& builder, const ValueIds& inputs, int) const {
    const ValueId shape = builder.int64s(TRY(intsOf(builder.value(inputs[1]))), "shape");
    return ValueIds{addOnnx(builder, "Expand", {inputs[0], shape})};
  }
};

}  // namespace lowerdeck::tfl
