#include "core/ops/nn/layer_norm.h"

#include "core/base/text.h"
#include "core/ops/onnx/onnx_op.h"
#include "core/tensor/movement.h"

namespace lowerdeck::nn {

OpDescription LayerNorm::describe(const Operands& /*operands*/) const {
  return {.title = "LayerNorm",
          .summary = (axes.size() == 1 ? "over axis " : "over axes ") + listText(axes),
          .category = OpCategory::Normalization,
          .properties = {{"axes", listText(axes)}, {"epsilon", fmt::format("{}", epsilon)}},
          .inputNames = {"input", "gamma", "beta"}};
}

Result<Types> LayerNorm::infer(const Operands& operands, int /*outputCount*/) const {
  const TensorType& data = operands.at(0)->type;
  CHECK(!axes.empty() && axes.back() < data.rank());
  for (const Value* parameter : std::span(operands).subspan(1)) {
    if (!parameter) continue;
    const Result<Shape> joint = broadcastShapes(data.shape, parameter->type.shape);
    if (!joint || (isStatic(data.shape) && *joint != data.shape)) {
      return fail("'{}' has the shape {}, which does not fit an input of {}.", parameter->name,
                  shapeText(parameter->type.shape), shapeText(data.shape));
    }
  }
  return Types{{data.realElement(), data.shape}};
}

Result<ValueIds> LayerNorm::spell(Builder& builder, const ValueIds& inputs,
                                  int /*outputCount*/) const {
  // ONNX's operator takes trailing axes, with gamma and beta of exactly their shape.
  const TensorType& data = builder.type(inputs[0]);
  const Shape normalized(data.shape.begin() + axes.front(), data.shape.end());
  ValueIds operands = inputs;
  operands.resize(3, ValueId::None);
  const bool fits = std::ranges::all_of(std::span(operands).subspan(1), [&](ValueId id) {
    return id == ValueId::None || builder.shape(id) == normalized;
  });
  if (!fits || normalized.size() != axes.size() || !isStatic(normalized)) {
    return ValueIds{decompose(builder, inputs).result};
  }
  if (operands[1] == ValueId::None) {
    const Tensor one = cast(Tensor::scalar(1.0F), data.element);
    operands[1] = builder.constant(broadcastTo(one, normalized), "gamma");
  }
  if (operands[2] == ValueId::None) operands.pop_back();
  return ValueIds{addOnnx(builder, "LayerNormalization", operands,
                          {{"axis", axes.front()}, {"epsilon", epsilon}})};
}

LayerNorm::Parts LayerNorm::decompose(Builder& builder, const ValueIds& inputs) const {
  const ValueId over = builder.int64s(axes, "axes");
  const ValueId mean = addOnnx(builder, "ReduceMean", {inputs[0], over});
  const ValueId centred = addOnnx(builder, "Sub", {inputs[0], mean});
  const ValueId squares = addOnnx(builder, "Mul", {centred, centred});
  const ValueId variance = addOnnx(builder, "ReduceMean", {squares, over});
  const ValueId guarded =
      addOnnx(builder, "Add", {variance, builder.scalar(epsilon, builder.type(mean).element)});
  const ValueId inverse = addOnnx(builder, "Reciprocal", {addOnnx(builder, "Sqrt", {guarded})});
  ValueId result = addOnnx(builder, "Mul", {centred, inverse});
  for (size_t i = 1; i < inputs.size(); ++i) {
    if (inputs[i] != ValueId::None) {
      result = addOnnx(builder, i == 1 ? "Mul" : "Add", {result, inputs[i]});
    }
  }
  return {result, mean, inverse};
}

}  // namespace lowerdeck::nn
