#include "core/ops/nn/conv_transpose.h"

#include "core/ops/nn/filters.h"
#include "core/ops/onnx/onnx_op.h"

namespace lowerdeck::nn {

OpDescription ConvTranspose::describe(const Operands& operands) const {
  return describeConvolution("ConvTranspose", operands, window, groups, activation, order);
}

Result<Types> ConvTranspose::infer(const Operands& operands, int /*outputCount*/) const {
  TRY(checkConvolution(operands, window, groups, order));
  const TensorType& data = operands[0]->type;
  Shape spatial = spatialShape(data.shape, order);
  for (int64_t axis = 0; axis < window.rank(); ++axis) {
    if (spatial[axis] < 0) continue;
    spatial[axis] = (spatial[axis] - 1) * window.strides[axis] + window.reach(axis) -
                    window.padsBefore[axis] - window.padsAfter[axis];
    if (spatial[axis] < 1) return fail("The pads crop away the whole output.");
  }
  return Types{
      {data.realElement(), imageShape(data.shape[0], operands[1]->type.shape[0], spatial, order)}};
}

Result<ValueIds> ConvTranspose::spell(Builder& builder, const ValueIds& inputs,
                                      int /*outputCount*/) const {
  // ONNX's pads cannot be negative. Its output_padding extends the end by less than a stride;
  // any other extension is a Pad, which has to come before the bias.
  const int64_t rank = window.rank() + 2;
  Window cropping = window;
  Ints outputPadding(window.rank());
  Ints extension(2 * rank);
  for (int64_t axis = 0; axis < window.rank(); ++axis) {
    cropping.padsBefore[axis] = std::max<int64_t>(window.padsBefore[axis], 0);
    cropping.padsAfter[axis] = std::max<int64_t>(window.padsAfter[axis], 0);
    const int64_t beyondEnd = cropping.padsAfter[axis] - window.padsAfter[axis];
    outputPadding[axis] = std::min(beyondEnd, window.strides[axis] - 1);
    extension[2 + axis] = cropping.padsBefore[axis] - window.padsBefore[axis];
    extension[rank + 2 + axis] = beyondEnd - outputPadding[axis];
  }
  const bool extends = extension != Ints(2 * rank);
  const ValueId bias = inputs.size() > 2 ? inputs[2] : ValueId::None;

  ValueIds operands{toOnnxOrder(builder, inputs[0], order),
                    swapFilterAxes(builder, toOnnxOrder(builder, inputs[1], order), groups)};
  if (!extends && bias != ValueId::None) operands.push_back(bias);
  ValueId sum = addOnnx(builder, "ConvTranspose", operands,
                        {{"kernel_shape", window.kernel},
                         {"strides", window.strides},
                         {"dilations", window.dilations},
                         {"pads", cropping.onnxPads()},
                         {"output_padding", outputPadding},
                         {"group", groups}});
  if (extends) sum = addOnnx(builder, "Pad", {sum, builder.int64s(extension, "pads")});
  if (extends && bias != ValueId::None) {
    Shape alongChannels(rank - 1, 1);
    alongChannels[0] = builder.shape(inputs[1])[0];
    sum = addOnnx(builder, "Add", {sum, addReshape(builder, bias, alongChannels)});
  }
  return ValueIds{fromOnnxOrder(builder, spellActivation(builder, sum, activation), order)};
}

}  // namespace lowerdeck::nn
