#pragma once

#include "core/ops/onnx/onnx_op.h"
#include "core/tflite/ops/operands.h"

namespace lowerdeck::tfl {

// The softmax of beta * x along the last axis.
struct Softmax {
  static constexpr Builtin kBuiltin = Builtin::SOFTMAX;
  float beta = 1;

  OptionTable options() { return {9, {{"beta", &beta}}}; }

  OpDescription describe(const Operands&) const {
    return {.category = OpCategory::Activation,
            .properties = {{"beta", fmt::format("{}", beta)}},
            .inputNames = {"input"}};
  }

  Result<Types> infer(const Operands& operands, int) const {
    Types types = TRY(inferElementwise(operands));
    if (types[0].rank() == 0) return fail("The input is a scalar; expected at least one axis.");
    return types;
  }

  Result<ValueIds> spell(Builder& builder, const ValueIds& inputs, int) const {
    const ValueId logits =
        beta == 1 ? inputs[0] : addOnnx(builder, "Mul", {inputs[0], builder.scalar(beta)});
    return ValueIds{addOnnx(builder, "Softmax", {logits})};
  }
};

}  // namespace lowerdeck::tfl
