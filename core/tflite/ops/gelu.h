#pragma once

#include "core/ops/onnx/onnx_op.h"
#include "core/tflite/ops/operands.h"

namespace lowerdeck::tfl {

// y = x * P(X <= x) for a standard normal X.
struct Gelu {
  static constexpr Builtin kBuiltin = Builtin::GELU;
  bool approximate = false;  // Through tanh instead of erf.

  OptionTable options() { return {116, {{"approximate", &approximate}}}; }

  OpDescription describe(const Operands&) const {
    return {.category = OpCategory::Activation,
            .properties = {{"approximate", fmt::format("{}", approximate)}},
            .inputNames = {"input"}};
  }

  Result<Types> infer(const Operands& operands, int) const { return inferElementwise(operands); }

  Result<ValueIds> spell(Builder& builder, const ValueIds& inputs, int) const {
    const std::string method = approximate ? "tanh" : "none";
    return ValueIds{addOnnx(builder, "Gelu", inputs, {{"approximate", method}})};
  }
};

}  // namespace lowerdeck::tfl
