#include "core/ops/nn/dense.h"

#include "core/ops/nn/filters.h"
#include "core/ops/onnx/onnx_op.h"

namespace lowerdeck::nn {

OpDescription Dense::describe(const Operands& operands) const {
  return {.title = titleWith("Dense", activation),
          .summary = filtersSummary(operands),
          .category = OpCategory::Dense,
          .properties = {{"activation", nameOf(activation)}},
          .inputNames = {"input", "weights", "bias"},
          .filterAxis = 0};
}

Result<Types> Dense::infer(const Operands& operands, int /*outputCount*/) const {
  CHECK(operands.size() >= 2 && operands[0] && operands[1]);
  const TensorType& data = operands[0]->type;
  const Shape& weights = operands[1]->type.shape;
  if (weights.size() != 2 || data.rank() < 1 ||
      (data.shape.back() >= 0 && data.shape.back() != weights[1])) {
    return fail("The input is {}, which does not fit weights of {}.", shapeText(data.shape),
                shapeText(weights));
  }
  TRY(checkBias(operands, weights[0]));
  Shape shape = data.shape;
  shape.back() = weights[0];
  return Types{{data.realElement(), shape}};
}

Result<ValueIds> Dense::spell(Builder& builder, const ValueIds& inputs, int /*outputCount*/) const {
  ValueId sum = ValueId::None;
  if (builder.type(inputs[0]).rank() == 2) {
    sum = addOnnx(builder, "Gemm", inputs, {{"transB", 1}});
  } else {
    sum = addOnnx(builder, "MatMul", {inputs[0], addTranspose(builder, inputs[1], {1, 0})});
    if (inputs.size() > 2 && inputs[2] != ValueId::None) {
      sum = addOnnx(builder, "Add", {sum, inputs[2]});
    }
  }
  return ValueIds{spellActivation(builder, sum, activation)};
}

}  // namespace lowerdeck::nn
