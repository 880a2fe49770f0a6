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
    const Ints starts = TRY(intsOf(*operands[1], std::ssize(data)));
    Shape shape = TRY(intsOf(*operands[2], std::ssize(data)));
    for (size_t axis = 0; axis < data.size(); ++axis) {
      const int64_t left = starts[axis] < 0 ? -1 : data[axis] - starts[axis];
      if (shape[axis] == -1) shape[axis] = left;
      if (shape[axis] >= 0 && shape[axis] <= left) continue;
      return fail("Cannot take [{}] from [{}] of {}.", intsText(*operands[2]),
                  intsText(*operands[1]), shapeText(data));
    }
    return outputLike(*operands[0], shape);
  }

  Result<ValueIds> spell(Builder& builder, const ValueIds& inputs, int) const {
    const Ints starts = TRY(intsOf(builder.value(inputs[1])));
    Ints ends = TRY(infer(builder.operandsOf(inputs), 1))[0].shape;
    for (size_t axis = 0; axis < ends.size(); ++axis) ends[axis] += starts[axis];
    return ValueIds{
        addOnnx(builder, "Slice",
                {inputs[0], builder.int64s(starts, "starts"), builder.int64s(ends, "ends"),
                 builder.int64s(identityPermutation(std::ssize(ends)), "axes")})};
  }
};

}  // namespace lowerdeck::tfl
