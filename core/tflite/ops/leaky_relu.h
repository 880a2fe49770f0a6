#pragma once

#include "core/ops/onnx/onnx_op.h"
#include "core/tflite/ops/operands.h"

namespace lowerdeck::tfl {

// y = x where x >= 0, and alpha * x elsewhere.
struct LeakyRelu {
  static constexpr Builtin kBuiltin = Builtin::LEAKY_RELU;
  float alpha = 0;

  OptionTable options() { return {75, {{"alpha", &alpha}}}; }

  OpDescription describe(const Operands&) const {
    return {.summary = fmt::format("alpha {}", alpha),
            .category = OpCategory::Activation,
            .properties = {{"alpha", fmt::format("{}", alpha)}},
            .inputNames = {"input"}};
  }

  Result<Types> infer(const Operands& operands, int) const { return inferElementwise(operands); }

  Result<ValueIds> spell(Builder& builder, const ValueIds& inputs, int) const {
    return ValueIds{addOnnx(builder, "LeakyRelu", inputs, {{"alpha", alpha}})};
  }
};

}  // namespace lowerdeck::tfl
