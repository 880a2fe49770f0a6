#pragma once

#include "core/base/text.h"
#include "core/ops/onnx/onnx_op.h"
#include "core/tflite/ops/operands.h"

namespace lowerdeck::tfl {

// Drops axes of size 1.
struct Squeeze {
  static constexpr Builtin kBuiltin = Builtin::SQUEEZE;
  Ints axes;  // Empty for all of them.

  OptionTable options() { return {30, {{"squeeze_dims", &axes}}}; }

  OpDescription describe(const Operands&) const {
    return {.summary = listText(axes), .category = OpCategory::Movement, .inputNames = {"input"}};
  }

  Result<Types> infer(const Operands& operands, int) const {
    constexpr int64_t kDropped = -2;
    TRY(checkOperands(operands, 1));
    const Shape& data = operands[0]->type.shape;
    Shape shape = data;
    for (const int64_t given : axes) {
      const int64_t axis = TRY(normalizeAxis(given, std::ssize(data)));
      if (data[axis] != 1 && data[axis] != kFreeDim)
        return fail("Axis {} of {} is not of size 1.", axis, shapeText(data));
      shape[axis] = kDropped;
    }
    if (axes.empty() && !isStatic(data))
      return fail("Which axes of {} it drops is not known.", shapeText(data));
    std::erase(shape, axes.empty() ? 1 : kDropped);
    return outputLike(*operands[0], shape);
  }

  Result<ValueIds> spell(Builder& builder, const ValueIds& inputs, int) const {
    const Shape shape = TRY(infer(builder.operandsOf(inputs), 1))[0].shape;
    if (!isStatic(builder.shape(inputs[0])))
      return ValueIds{Expr(builder, inputs[0]).squeeze(axes)};
    return ValueIds{addReshape(builder, inputs[0], shape)};
  }
};

// Adds an axis of size 1. Inputs: data, and that axis.
struct ExpandDims {
  static constexpr Builtin kBuiltin = Builtin::EXPAND_DIMS;

  OpDescription describe(const Operands& operands) const {
    return {.summary = "axis " + intsText(*operands[1]),
            .category = OpCategory::Movement,
            .inputNames = {"input", "axis"}};
  }

  Result<Types> infer(const Operands& operands, int) const {
    TRY(checkOperands(operands, 2));
    Shape shape = operands[0]->type.shape;
    const int64_t given = TRY(intsOf(*operands[1], 1))[0];
    shape.insert(shape.begin() + TRY(normalizeAxis(given, std::ssize(shape) + 1)), 1);
    return outputLike(*operands[0], shape);
  }

  Result<ValueIds> spell(Builder& builder, const ValueIds& inputs, int) const {
    const Shape shape = TRY(infer(builder.operandsOf(inputs), 1))[0].shape;
    if (!isStatic(shape))
      return ValueIds{Expr(builder, inputs[0]).unsqueeze(TRY(intsOf(builder.value(inputs[1]))))};
    return ValueIds{addReshape(builder, inputs[0], shape)};
  }
};

}  // namespace lowerdeck::tfl
