#pragma once

#include "core/ops/nn/activation.h"
#include "core/ops/nn/dense.h"
#include "core/ops/onnx/onnx_op.h"
#include "core/tflite/ops/layer.h"
#include "core/tflite/ops/operands.h"

namespace lowerdeck::tfl {

// Inputs: data, read as rows of I elements, weights [O, I], and an optional bias [O].
struct FullyConnected {
  static constexpr Builtin kBuiltin = Builtin::FULLY_CONNECTED;
  Activation activation = Activation::None;
  bool keepNumDims = false;  // Gives [..., O] instead of [rows, O].
  // With float data and integer weights: each row is quantized with a zero point of its own.
  bool asymmetricInputs = false;
  bool mediaTek = false;  // It is the custom operator MTKEXT_FULLY_CONNECTED.

  Builtin builtin() const { return mediaTek ? Builtin::CUSTOM : kBuiltin; }

  OptionTable options() {
    return {8,
            {{"fused_activation_function", &activation},
             {"", Required{false, "Its weights are shuffled."}},
             {"keep_num_dims", &keepNumDims},
             {"", &asymmetricInputs},
             {"", Written::BiasType}}};
  }

  OpDescription describe(const Operands& operands) const {
    return describeLayer(builtin(), operands, activation, 0);
  }

  Result<Types> infer(const Operands& operands, int outputCount) const {
    TRY(checkOperands(operands, 2, 1));
    TRY(checkRank(*operands[1], 2));
    Value rows{.name = operands[0]->name, .type = operands[0]->type};
    const int64_t count = elementCount(rows.type.shape);
    const int64_t width = operands[1]->type.shape[1];
    if (width < 1 || (count != kFreeDim && count % width != 0)) {
      return fail("The input, {}, does not divide into rows of {}.", shapeText(rows.type.shape),
                  width);
    }
    if (!keepNumDims) rows.type.shape = {count == kFreeDim ? kFreeDim : count / width, width};
    Operands asRows = operands;
    asRows[0] = &rows;
    return nn::Dense{activation}.infer(asRows, outputCount);
  }

  Result<ValueIds> spell(Builder& builder, const ValueIds& inputs, int) const {
    const Shape shape = TRY(infer(builder.operandsOf(inputs), 1))[0].shape;
    const int64_t width = builder.shape(inputs[1])[1];
    const int64_t count = elementCount(builder.shape(inputs[0]));
    ValueIds asRows = inputs;
    if (count == kFreeDim) {
      if (!keepNumDims) asRows[0] = addReshape(builder, inputs[0], {kFreeDim, width});
      return ValueIds{builder.add(nn::Dense{activation}, asRows)};
    }
    asRows[0] = addReshape(builder, inputs[0], {count / width, width});
    return ValueIds{addReshape(builder, builder.add(nn::Dense{activation}, asRows), shape)};
  }
};

}  // namespace lowerdeck::tfl
