#pragma once

#include "core/ops/nn/activation.h"
#include "core/ops/nn/conv.h"
#include "core/ops/onnx/onnx_op.h"
#include "core/tflite/ops/layer.h"
#include "core/tflite/ops/operands.h"
#include "core/tflite/ops/padding.h"

namespace lowerdeck::tfl {

// [D, H, W, I, O] to [O, D, H, W, I]
inline Permutation volumeFiltersFirst() { return {4, 0, 1, 2, 3}; }

// Inputs: data [N, D, H, W, I], weights [D, H, W, I, O], and an optional bias [O].
struct Conv3D {
  static constexpr Builtin kBuiltin = Builtin::CONV_3D;
  Padding padding = Padding::Valid;
  Ints strides = {1, 1, 1};  // Depth, height, width.
  Ints dilations = {1, 1, 1};
  Activation activation = Activation::None;

  // With the padding worked out.
  Window window(const Shape& data, const Shape& weights) const {
    return windowOf(padding, {weights[0], weights[1], weights[2]}, strides, dilations, data);
  }

  nn::Conv meaningOf(const Shape& data, const Shape& weights) const {
    return {window(data, weights), 1, activation, AxisOrder::ChannelsLast};
  }

  OptionTable options() {
    return {106,
            {{"padding", &padding},
             {"strides", Entry{&strides, 0}},
             {"strides", Entry{&strides, 2}},
             {"strides", Entry{&strides, 1}},
             {"fused_activation_function", &activation},
             {"dilations", Entry{&dilations, 0}, 1},
             {"dilations", Entry{&dilations, 2}, 1},
             {"dilations", Entry{&dilations, 1}, 1}}};
  }

  OpDescription describe(const Operands& operands) const {
    OpDescription description = describeLayer(kBuiltin, operands, activation, 4);
    describeSliding(description, padding, window(operands[0]->type.shape, operands[1]->type.shape));
    return description;
  }

  Result<Types> infer(const Operands& operands, int outputCount) const {
    TRY(checkConvolution(operands, 5, strides, dilations));
    const Value filters{.type = permuted(operands[1]->type, volumeFiltersFirst())};
    Operands reordered = operands;
    reordered[1] = &filters;
    return meaningOf(operands[0]->type.shape, operands[1]->type.shape)
        .infer(reordered, outputCount);
  }

  Result<ValueIds> spell(Builder& builder, const ValueIds& inputs, int) const {
    const nn::Conv meaning = meaningOf(builder.shape(inputs[0]), builder.shape(inputs[1]));
    ValueIds reordered = inputs;
    reordered[1] = addTranspose(builder, inputs[1], volumeFiltersFirst());
    return ValueIds{builder.add(meaning, reordered)};
  }
};

}  // namespace lowerdeck::tfl
