#include "core/ops/nn/scale.h"

#include "core/ops/onnx/onnx_op.h"

namespace lowerdeck::nn {

OpDescription Scale::describe(const Operands& /*operands*/) const {
  return {.title = "Scale",
          .summary = "from " + origin,
          .category = OpCategory::Normalization,
          .properties = {{"axis", std::to_string(axis)}},
          .inputNames = {"input", "factors", "offsets"}};
}

Result<Types> Scale::infer(const Operands& operands, int /*outputCount*/) const {
  CHECK(operands.size() == 3 && operands[1]->type.rank() == 1 &&
        operands[1]->type.shape == operands[2]->type.shape);
  const TensorType& data = operands[0]->type;
  const int64_t count = operands[1]->type.shape[0];
  if (axis >= data.rank() || (data.shape[axis] >= 0 && data.shape[axis] != count)) {
    return fail("There are {} factors for axis {} of an input of {}.", count, axis,
                shapeText(data.shape));
  }
  return Types{{data.realElement(), data.shape}};
}

Result<ValueIds> Scale::spell(Builder& builder, const ValueIds& inputs, int /*outputCount*/) const {
  Shape alongAxis(builder.type(inputs[0]).rank() - axis, 1);
  alongAxis[0] = builder.shape(inputs[1])[0];
  const ValueId scaled =
      addOnnx(builder, "Mul", {inputs[0], addReshape(builder, inputs[1], alongAxis)});
  return ValueIds{addOnnx(builder, "Add", {scaled, addReshape(builder, inputs[2], alongAxis)})};
}

}  // namespace lowerdeck::nn
