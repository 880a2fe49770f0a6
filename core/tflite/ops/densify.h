#pragma once

#include "core/ops/onnx/onnx_op.h"
#include "core/tflite/ops/operands.h"

namespace lowerdeck::tfl {

// Fills in the zeros of a sparse constant. The reader has done that already, so here it only
// copies.
struct Densify {
  static constexpr Builtin kBuiltin = Builtin::DENSIFY;

  OpDescription describe(const Operands&) const {
    return {.category = OpCategory::Conversion, .inputNames = {"input"}};
  }

  Result<Types> infer(const Operands& operands, int) const { return inferElementwise(operands); }

  Result<ValueIds> spell(Builder& builder, const ValueIds& inputs, int) const {
    return ValueIds{addOnnx(builder, "Identity", inputs)};
  }
};

}  // namespace lowerdeck::tfl
