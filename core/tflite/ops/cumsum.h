#pragma once

#include "core/ops/onnx/onnx_op.h"
#include "core/tflite/ops/operands.h"

namespace lowerdeck::tfl {

// Running sums. Inputs: data, and the axis.
struct Cumsum {
  static constexpr Builtin kBuiltin = Builtin::CUMSUM;
  bool exclusive = false;  // An element is not part of its own sum.
  bool reverse = false;

  OptionTable options() { return {102, {{"exclusive", &exclusive}, {"reverse", &reverse}}}; }

  OpDescription describe(const Operands& operands) const {
    return {.summary = "axis " + intsText(*operands[1]),
            .category = OpCategory::Arithmetic,
            .properties = {{"exclusive", fmt::format("{}", exclusive)},
                           {"reverse", fmt::format("{}", reverse)}},
            .inputNames = {"input", "axis"}};
  }

  Result<Types> infer(const Operands& operands, int) const {
    TRY(checkOperands(operands, 2));
    TRY(axisIn(*operands[1], *operands[0]));
    return outputLike(*operands[0], operands[0]->type.shape);
  }

  Result<ValueIds> spell(Builder& builder, const ValueIds& inputs, int) const {
    return ValueIds{addOnnx(builder, "CumSum", inputs,
                            {{"exclusive", int64_t{exclusive}}, {"reverse", int64_t{reverse}}})};
  }
};

}  // namespace lowerdeck::tfl
