#pragma once

#include "core/ops/onnx/onnx_op.h"
#include "core/tflite/ops/operands.h"

namespace lowerdeck::tfl {

// Inputs: a condition, the values where it holds, and the others. All three broadcast.
struct Select {
  static constexpr Builtin kBuiltin = Builtin::SELECT_V2;

  OpDescription describe(const Operands&) const {
    return {.category = OpCategory::Arithmetic, .inputNames = {"condition", "then", "else"}};
  }

  Result<Types> infer(const Operands& operands, int) const {
    TRY(checkOperands(operands, 3));
    if (const ElementType element = operands[0]->type.element; element != ElementType::Bool) {
      return fail("The condition is {}; expected bool.", nameOf(element));
    }
    TRY(checkSameElement(*operands[1], *operands[2]));
    Shape shape;
    for (const Value* operand : operands) shape = TRY(broadcastShapes(shape, operand->type.shape));
    return outputLike(*operands[1], shape);
  }

  Result<ValueIds> spell(Builder& builder, const ValueIds& inputs, int) const {
    return ValueIds{addOnnx(builder, "Where", inputs)};
  }
};

}  // namespace lowerdeck::tfl
