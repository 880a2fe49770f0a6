#pragma once

#include "core/ops/nn/activation.h"
#include "core/ops/nn/conv.h"
#include "core/tflite/ops/layer.h"
#include "core/tflite/ops/operands.h"
#include "core/tflite/ops/padding.h"

namespace lowerdeck::tfl {

// Inputs: data [N, H, W, I], weights [O, H, W, I / groups], and an optional bias [O].
struct Conv2D {
  static constexpr Builtin kBuiltin = Builtin::CONV_2D;
  Padding padding = Padding::Valid;
  Ints strides = {1, 1};  // Height, width.
  Ints dilations = {1, 1};
  Activation activation = Activation::None;

  // With the padding worked out.
  Window window(const Shape& data, const Shape& weights) const {
    return windowOf(padding, {weights[1], weights[2]}, strides, dilations, data);
  }

  nn::Conv meaningOf(const Shape& data, const Shape& weights) const {
    return {window(data, weights), data[3] == kFreeDim ? 1 : data[3] / weights[3], activation,
            AxisOrder::ChannelsLast};
  }

  OptionTable options() {
    return {1,
            {{"padding", &padding},
             {"strides", Entry{&strides, 1}},
             {"strides", Entry{&strides, 0}},
             {"fused_activation_function", &activation},
             {"dilations", Entry{&dilations, 1}, 1},
             {"dilations", Entry{&dilations, 0}, 1},
             {"", Written::BiasType}}};
  }

  OpDescription describe(const Operands& operands) const {
    const nn::Conv meaning = meaningOf(operands[0]->type.shape, operands[1]->type.shape);
    OpDescription description = describeLayer(kBuiltin, operands, activation, 0);
    describeSliding(description, padding, meaning.window);
    description.properties.push_back({"groups", std::to_string(meaning.groups)});
    return description;
  }

  Result<Types> infer(const Operands& operands, int outputCount) const {
    TRY(checkConvolution(operands, 4, strides, dilations));
    const Shape& data = operands[0]->type.shape;
    const Shape& weights = operands[1]->type.shape;
    if (weights[3] == 0 || data[3] == 0 || (data[3] != kFreeDim && data[3] % weights[3] != 0)) {
      return fail("The input has {} channels, which is no multiple of the weights' {}.", data[3],
                  weights[3]);
    }
    return meaningOf(data, weights).infer(operands, outputCount);
  }

  Result<ValueIds> spell(Builder& builder, const ValueIds& inputs, int) const {
    const nn::Conv meaning = meaningOf(builder.shape(inputs[0]), builder.shape(inputs[1]));
    return ValueIds{builder.add(meaning, inputs)};
  }
};

}  // namespace lowerdeck::tfl
