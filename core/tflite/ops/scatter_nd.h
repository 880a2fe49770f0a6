#pragma once

#include "core/ops/onnx/onnx_op.h"
#include "core/tflite/ops/cast.h"
#include "core/tflite/ops/operands.h"

namespace lowerdeck::tfl {

// Sums updates into zeros. Inputs: int32 indices [..., number of leading axes], not negative; the
// updates [..., the other axes]; and the result's shape.
struct ScatterNd {
  static constexpr Builtin kBuiltin = Builtin::SCATTER_ND;

  // LiteRT sums the codes into the code 0, whatever the zero point. Such an operator stays opaque.
  Result<void> adopt(const TensorType& stored, const Types&) const {
    if (stored.quant) return fail("It sums quantized codes.");
    return {};
  }

  OpDescription describe(const Operands& operands) const {
    return {.summary = intsText(*operands[2]),
            .category = OpCategory::Movement,
            .inputNames = {"indices", "updates", "shape"}};
  }

  Result<Types> infer(const Operands& operands, int) const {
    TRY(checkOperands(operands, 3));
    if (const ElementType element = operands[0]->type.element; element != ElementType::Int32) {
      return fail("The indices are {}; expected int32.", nameOf(element));
    }
    const Shape shape = TRY(sizesIn(*operands[2]));
    if (operands[2]->constant) TRY(checkedElementCount(shape));
    const Shape& indices = operands[0]->type.shape;
    if (indices.empty() || indices.back() < 1 || indices.back() > std::ssize(shape)) {
      return fail("Indices of {} do not fit a result of {}.", shapeText(indices), shapeText(shape));
    }
    Shape updates(indices.begin(), indices.end() - 1);
    updates.insert(updates.end(), shape.begin() + indices.back(), shape.end());
    if (!unified(operands[1]->type.shape, updates)) {
      return fail("The updates are {}; expected {}.", shapeText(operands[1]->type.shape),
                  shapeText(updates));
    }
    return outputLike(*operands[1], shape);
  }

  Result<ValueIds> spell(Builder& builder, const ValueIds& inputs, int) const {
    const ValueId shape = listOf(builder, inputs[2]);
    const ValueId zero = builder.scalar(0, builder.type(inputs[1]).realElement());
    const ValueId zeros = addOnnx(builder, "Expand", {zero, shape});
    const ValueId indices = builder.add(Cast{ElementType::Int64}, {inputs[0]});
    return ValueIds{addOnnx(builder, "ScatterND", {zeros, indices, inputs[1]},
                            {{"reduction", std::string("add")}})};
  }
};

}  // namespace lowerdeck::tfl
