#pragma once

#include "core/ops/nn/activation.h"
#include "core/ops/nn/conv.h"
#include "core/ops/onnx/onnx_op.h"
#include "core/tflite/ops/layer.h"
#include "core/tflite/ops/operands.h"
#include "core/tflite/ops/padding.h"

namespace lowerdeck::tfl {

// [1, H, W, O] to [O, H, W, 1]
inline Permutation depthwiseFiltersFirst() { return {3, 1, 2, 0}; }

// Output channel i * depthMultiplier + j reads input channel i.
// Inputs: data [N, H, W, I], weights [1, H, W, O], and an optional bias [O].
struct DepthwiseConv2D {
  static constexpr Builtin kBuiltin = Builtin::DEPTHWISE_CONV_2D;
  Padding padding = Padding::Valid;
  Ints strides = {1, 1};  // Height, width.
  Ints dilations = {1, 1};
  int64_t depthMultiplier = 1;
  Activation activation = Activation::None;

  // With the padding worked out.
  Window window(const Shape& data, const Shape& weights) const {
    return windowOf(padding, {weights[1], weights[2]}, strides, dilations, data);
  }

  nn::Conv meaningOf(const Shape& data, const Shape& weights) const {
    return {window(data, weights),
            data[3] == kFreeDim ? weights[3] / std::max<int64_t>(depthMultiplier, 1) : data[3],
            activation, AxisOrder::ChannelsLast};
  }

  OptionTable options() {
    return {2,
            {{"padding", &padding},
             {"strides", Entry{&strides, 1}},
             {"strides", Entry{&strides, 0}},
             {"depth_multiplier", &depthMultiplier},
             {"fused_activation_function", &activation},
             {"dilations", Entry{&dilations, 1}, 1},
             {"dilations", Entry{&dilations, 0}, 1}}};
  }

  OpDescription describe(const Operands& operands) const {
    OpDescription description = describeLayer(kBuiltin, operands, activation, 3);
    describeSliding(description, padding, window(operands[0]->type.shape, operands[1]->type.shape));
    description.properties.push_back({"depth multiplier", std::to_string(depthMultiplier)});
    return description;
  }

  Result<Types> infer(const Operands& operands, int outputCount) const {
    TRY(checkConvolution(operands, 4, strides, dilations));
    const Shape& data = operands[0]->type.shape;
    const Shape& weights = operands[1]->type.shape;
    if (weights[0] != 1 || weights[3] == 0 ||
        (data[3] != kFreeDim && weights[3] != data[3] * depthMultiplier)) {
      return fail("The weights are {}; expected 1×H×W×{} for {} channels and a multiplier of {}.",
                  shapeText(weights), data[3] * depthMultiplier, data[3], depthMultiplier);
    }
    const Value filters{.type = permuted(operands[1]->type, depthwiseFiltersFirst())};
    Operands reordered = operands;
    reordered[1] = &filters;
    return meaningOf(data, weights).infer(reordered, outputCount);
  }

  Result<ValueIds> spell(Builder& builder, const ValueIds& inputs, int) const {
    const nn::Conv meaning = meaningOf(builder.shape(inputs[0]), builder.shape(inputs[1]));
    ValueIds reordered = inputs;
    reordered[1] = addTranspose(builder, inputs[1], depthwiseFiltersFirst());
    return ValueIds{builder.add(meaning, reordered)};
  }
};

}  // namespace lowerdeck::tfl
