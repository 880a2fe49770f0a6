#include "core/ops/nn/conv.h"

#include "core/ops/nn/filters.h"
#include "core/ops/onnx/onnx_op.h"
#include "core/ops/onnx/window_attributes.h"

namespace lowerdeck::nn {

OpDescription Conv::describe(const Operands& operands) const {
  return describeConvolution("Conv", operands, window, groups, activation, order);
}

Result<Types> Conv::infer(const Operands& operands, int /*outputCount*/) const {
  TRY(checkConvolution(operands, window, groups, order));
  const TensorType& data = operands[0]->type;
  const Shape spatial = TRY(window.outputShape(spatialShape(data.shape, order)));
  return Types{
      {data.realElement(), imageShape(data.shape[0], operands[1]->type.shape[0], spatial, order)}};
}

Result<ValueIds> Conv::spell(Builder& builder, const ValueIds& inputs, int /*outputCount*/) const {
  ValueIds operands = inputs;
  operands[0] = toOnnxOrder(builder, inputs[0], order);
  operands[1] = toOnnxOrder(builder, inputs[1], order);
  const ValueId sum = addOnnx(builder, "Conv", operands,
                              {{"kernel_shape", window.kernel},
                               {"strides", window.strides},
                               {"dilations", window.dilations},
                               paddingAttributeOf(window),
                               {"group", groups}});
  return ValueIds{fromOnnxOrder(builder, spellActivation(builder, sum, activation), order)};
}

}  // namespace lowerdeck::nn
