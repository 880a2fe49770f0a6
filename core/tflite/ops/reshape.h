#pragma once

#include <algorithm>
#include "core/base/text.h"
#include "core/ops/onnx/onnx_op.h"
#include "core/tflite/ops/operands.h"

namespace lowerdeck::tfl {

// Inputs: data, and the new shape, in which one -1 stands for what is left.
struct Reshape {
  static constexpr Builtin kBuiltin = Builtin::RESHAPE;
  // The output's shape in the file, which holds if input 1 is not a constant.
  std::optional<Shape> storedShape;

  Result<void> adopt(const TensorType& stored, const Types&) {
    storedShape = stored.shape;
    return {};
  }

  OpDescription describe(const Operands& operands) const {
    return {.summary = intsText(*operands[1]),
            .category = OpCategory::Movement,
            .inputNames = {"input", "shape"}};
  }

  Result<Types> infer(const Operands& operands, int) const {
    TRY(checkOperands(operands, 2));
    const int64_t count = elementCount(operands[0]->type.shape);
    Shape shape = storedShape && !operands[1]->constant ? *storedShape : TRY(sizesIn(*operands[1]));
    if (count == kFreeDim || (!operands[1]->constant && !isStatic(shape))) {
      if (std::ranges::any_of(shape, [](int64_t size) { return size < kFreeDim; }))
        return fail("Cannot reshape to [{}].", intsText(*operands[1]));
      return outputLike(*operands[0], shape);
    }
    if (const auto rest = std::ranges::find(shape, -1); rest != shape.end()) {
      *rest = 1;
      *rest = count / std::max<int64_t>(TRY(checkedElementCount(shape)), 1);
    }
    if (TRY(checkedElementCount(shape)) != count) {
      return fail("Cannot reshape {} to [{}].", shapeText(operands[0]->type.shape),
                  intsText(*operands[1]));
    }
    return outputLike(*operands[0], shape);
  }

  Result<ValueIds> spell(Builder& builder, const ValueIds& inputs, int) const {
    const TensorType type = TRY(infer(builder.operandsOf(inputs), 1))[0];
    if (builder.value(inputs[1]).constant || type.hasStaticShape())
      return ValueIds{addReshape(builder, inputs[0], type.shape)};
    const ValueId result = Expr(builder, inputs[0]).reshape(listOf(builder, inputs[1]));
    builder.setShape(result, type);
    return ValueIds{result};
  }
};

}  // namespace lowerdeck::tfl
