#pragma once

#include "core/ops/nn/activation.h"
#include "core/ops/nn/conv_transpose.h"
#include "core/tflite/ops/layer.h"
#include "core/tflite/ops/operands.h"
#include "core/tflite/ops/padding.h"

namespace lowerdeck::tfl {

// Data, weights, bias.
template <class List>
List inConvolutionOrder(const List& inputs) {
  List reordered{inputs[2], inputs[1]};
  if (inputs.size() > 3) reordered.push_back(inputs[3]);
  return reordered;
}

// Inputs: the output's shape, weights [O, H, W, I], data [N, H, W, I], and an optional bias [O].
struct TransposeConv {
  static constexpr Builtin kBuiltin = Builtin::TRANSPOSE_CONV;
  Padding padding = Padding::Valid;
  Ints strides = {1, 1};  // Height, width.
  Activation activation = Activation::None;
  Shape storedShape;  // The output's shape in the file, which holds if input 0 is not a constant.

  // The pads crop the result, as those of nn::ConvTranspose do.
  Window window(const Shape& data, const Shape& weights, const Shape& output) const {
    // The leading pads are those of the convolution that leads from the output back to the data.
    Window result = windowOf(padding, {weights[1], weights[2]}, strides, {1, 1}, output);
    for (const int axis : {0, 1}) {
      const int64_t uncropped = (data[axis + 1] - 1) * strides[axis] + result.kernel[axis];
      result.padsAfter[axis] = uncropped - result.padsBefore[axis] - output[axis + 1];
    }
    return result;
  }

  // For a free size, the output is taken to be as long as Keras makes it. spell() checks that.
  Result<nn::ConvTranspose> meaningOf(const Operands& operands) const {
    const bool isStored = !operands[0]->constant && storedShape.size() == 4;
    Shape output = isStored ? storedShape : TRY(sizesIn(*operands[0]));
    Shape data = operands[2]->type.shape;
    const Shape& weights = operands[1]->type.shape;
    if (output.size() != 4) return fail("The output has {} sizes; expected 4.", output.size());
    if (operands[0]->constant) TRY(checkPositive("output's sizes", output));
    for (const int axis : {1, 2}) {
      if (isStatic({data[axis], output[axis]})) continue;
      data[axis] = 1;
      output[axis] =
          padding == Padding::Same ? strides[axis - 1] : std::max(strides[axis - 1], weights[axis]);
    }
    return nn::ConvTranspose{window(data, weights, output), 1, activation, AxisOrder::ChannelsLast};
  }

  OptionTable options() {
    return {49,
            {{"padding", &padding},
             {"strides", Entry{&strides, 1}},
             {"strides", Entry{&strides, 0}},
             {"fused_activation_function", &activation},
             {"", Written::BiasType}}};
  }
  Result<void> adopt(const TensorType& stored, const Types&) {
    storedShape = stored.shape;
    return {};
  }

  OpDescription describe(const Operands& operands) const {
    OpDescription description = describeLayer(kBuiltin, operands, activation, 0);
    description.inputNames = {"output shape", "weights", "input", "bias"};
    if (const auto meaning = meaningOf(operands)) {
      describeSliding(description, padding, meaning->window);
    }
    return description;
  }

  Result<Types> infer(const Operands& operands, int outputCount) const {
    TRY(checkOperands(operands, 3, 1));
    const Operands reordered = inConvolutionOrder(operands);
    TRY(checkConvolution(reordered, 4, strides, {1, 1}));
    return TRY(meaningOf(operands)).infer(reordered, outputCount);
  }

  Result<ValueIds> spell(Builder& builder, const ValueIds& inputs, int) const {
    const nn::ConvTranspose meaning = TRY(meaningOf(builder.operandsOf(inputs)));
    const Expr image(builder, builder.add(meaning, inConvolutionOrder(inputs)));
    if (image.type().hasStaticShape()) return ValueIds{image};
    const Expr checked = image.reshape(listOf(builder, inputs[0]));
    builder.setShape(checked, image.type());
    return ValueIds{checked};
  }
};

}  // namespace lowerdeck::tfl
