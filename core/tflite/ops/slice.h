#pragma once

#include "core/ops/onnx/onnx_op.h"
#include "core/tflite/ops/operands.h"

namespace lowerdeck::tfl {

// Inputs: data, where each axis starts, and the sizes, with -1 for all that is left.
struct Slice {
  static constexpr Builtin kBuiltin = Builtin::SLICE;

  OpDescription describe(const Operands& operands) const {
    return {.summary = "from " + intsText(*operands[1]),
            .category = OpCategory::Movement,
            .inputNames = {"input", "begin", "size"}};
  }

  Result<Types> infer(const Operands& operands, int) const {
    TRY(checkOperands(operands, 3));
    const Shape& data = operands[0]->type.shape;
    const Ints starts = TRY(sizesIn(*operands[1]));
    Shape shape = TRY(sizesIn(*operands[2]));
    bool fits = starts.size() == data.size() && shape.size() == data.size();
    for (size_t axis = 0; fits && axis < data.size(); ++axis) {
      fits = shape[axis] >= -1 && (starts[axis] >= 0 || !operands[1]->constant);
      if (!isStatic({data[axis], starts[axis]}) || !operands[2]->constant) continue;
      if (shape[axis] == -1) shape[axis] = data[axis] - starts[axis];
      fits = fits && shape[axis] >= 0 && shape[axis] <= data[axis] - starts[axis];
    }
    if (fits) return outputLike(*operands[0], shape);
    return fail("Cannot take [{}] from [{}] of {}.", intsText(*operands[2]), intsText(*operands[1]),
                shapeText(data));
  }

  Result<ValueIds> spell(Builder& builder, const ValueIds& inputs, int) const {
    const TensorType type = TRY(infer(builder.operandsOf(inputs), 1))[0];
    if (!builder.value(inputs[1]).constant || !builder.value(inputs[2]).constant) {
      const Expr first = listOf(builder, inputs[1]);
      const Expr sizes = listOf(builder, inputs[2]);
      const Expr part = Expr(builder, inputs[0])
                            .apply("Slice", {first, where(sizes < 0, Expr::kEnd, first + sizes)});
      builder.setShape(part, type);
      return ValueIds{part};
    }
    const Ints starts = TRY(intsOf(builder.value(inputs[1])));
    Ints ends = type.shape;
    for (size_t axis = 0; axis < ends.size(); ++axis)
      ends[axis] = ends[axis] == kFreeDim ? Expr::kEnd : ends[axis] + starts[axis];
    return ValueIds{
        addOnnx(builder, "Slice",
                {inputs[0], builder.int64s(starts, "starts"), builder.int64s(ends, "ends"),
                 builder.int64s(identityPermutation(std::ssize(ends)), "axes")})};
  }
};

}  // namespace lowerdeck::tfl
