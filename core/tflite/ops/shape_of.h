#pragma once

#include "core/tflite/ops/operands.h"

namespace lowerdeck::tfl {

// The sizes of its input's axes.
struct ShapeOf {
  static constexpr Builtin kBuiltin = Builtin::SHAPE;
  ElementType output = ElementType::Int32;  // Or Int64.

  static OptionTable options() { return {55, {{"", Written::OutputType}}}; }
  Result<void> adopt(const TensorType& stored, const Types&) {
    output = stored.element;
    return {};
  }

  OpDescription describe(const Operands&) const { return {.inputNames = {"input"}}; }

  Result<Types> infer(const Operands& operands, int) const {
    TRY(checkOperands(operands, 1));
    if (!isInteger(output)) return fail("The output is {}; expected integers.", nameOf(output));
    return Types{{.element = output, .shape = {operands[0]->type.rank()}}};
  }

  Result<ValueIds> spell(Builder& builder, const ValueIds& inputs, int) const {
    return ValueIds{Expr(builder, inputs[0]).sizes().to(output)};
  }
};

}  // namespace lowerdeck::tfl
