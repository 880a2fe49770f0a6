#pragma once

#include "core/ops/onnx/onnx_op.h"
#include "core/tflite/ops/cast.h"
#include "core/tflite/ops/operands.h"

namespace lowerdeck::tfl {

// The k largest elements of the last axis, largest first, and their int32 indices.
// Inputs: data, and k.
struct TopK {
  static constexpr Builtin kBuiltin = Builtin::TOPK_V2;

  OpDescription describe(const Operands& operands) const {
    return {.summary = "k " + intsText(*operands[1]),
            .category = OpCategory::Pool,
            .inputNames = {"input", "k"}};
  }

  Result<Types> infer(const Operands& operands, int) const {
    TRY(checkOperands(operands, 2));
    const int64_t k = operands[1]->constant ? TRY(intsOf(*operands[1], 1))[0] : kFreeDim;
    Shape shape = operands[0]->type.shape;
    if (shape.empty() || (operands[1]->constant && k < 0) ||
        (shape.back() != kFreeDim && k > shape.back())) {
      return fail("Cannot take {} elements from the last axis of {}.", k, shapeText(shape));
    }
    shape.back() = k;
    Types types = outputLike(*operands[0], shape);
    types.push_back({.element = ElementType::Int32, .shape = shape});
    return types;
  }

  Result<ValueIds> spell(Builder& builder, const ValueIds& inputs, int) const {
    const ValueId k = listOf(builder, inputs[1]);
    const ValueIds top = builder.addMany(OnnxOp{.type = "TopK"}, {inputs[0], k}, 2);
    return ValueIds{top[0], builder.add(Cast{ElementType::Int32}, {top[1]})};
  }
};

}  // namespace lowerdeck::tfl
