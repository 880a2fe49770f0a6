#pragma once

#include "core/ops/nn/activation.h"
#include "core/ops/nn/pool.h"
#include "core/tflite/ops/layer.h"
#include "core/tflite/ops/operands.h"
#include "core/tflite/ops/padding.h"

namespace lowerdeck::tfl {

// Positions in the padding neither win a maximum nor count in an average.
// Input: [N, H, W, C].
struct Pool2D {
  Builtin builtin = Builtin::MAX_POOL_2D;  // Or AVERAGE_POOL_2D.
  Padding padding = Padding::Valid;
  Ints strides = {1, 1};  // Height, width.
  Ints kernel = {1, 1};
  Activation activation = Activation::None;

  // With the padding worked out.
  Window window(const Shape& data) const {
    return windowOf(padding, kernel, strides, {1, 1}, data);
  }

  nn::Pool meaningOf(const Shape& data) const {
    return {.kind = builtin == Builtin::MAX_POOL_2D ? nn::Pool::Kind::Max : nn::Pool::Kind::Average,
            .window = window(data),
            .order = AxisOrder::ChannelsLast};
  }

  OptionTable options() {
    return {5,
            {{"padding", &padding},
             {"strides", Entry{&strides, 1}},
             {"strides", Entry{&strides, 0}},
             {"filter", Entry{&kernel, 1}},
             {"filter", Entry{&kernel, 0}},
             {"fused_activation_function", &activation}}};
  }

  OpDescription describe(const Operands& operands) const {
    OpDescription description{.title = titleWith(nameOf(builtin), activation),
                              .summary = shapeText(kernel),
                              .category = OpCategory::Pool,
                              .inputNames = {"input"}};
    describeSliding(description, padding, window(operands[0]->type.shape));
    return description;
  }

  Result<Types> infer(const Operands& operands, int outputCount) const {
    TRY(checkOperands(operands, 1));
    TRY(checkRank(*operands[0], 4));
    TRY(checkPositive("strides", strides));
    TRY(checkPositive("kernel's sizes", kernel));
    return meaningOf(operands[0]->type.shape).infer(operands, outputCount);
  }

  Result<ValueIds> spell(Builder& builder, const ValueIds& inputs, int) const {
    const ValueId pooled = builder.add(meaningOf(builder.shape(inputs[0])), inputs);
    return ValueIds{spellActivation(builder, pooled, activation)};
  }
};

}  // namespace lowerdeck::tfl
