#pragma once

#include "core/ops/onnx/onnx_op.h"
#include "core/tflite/ops/operands.h"

namespace lowerdeck::tfl {

// Converts real numbers; to an integer type it truncates.
struct Cast {
  static constexpr Builtin kBuiltin = Builtin::CAST;
  ElementType to = ElementType::Float32;

  static OptionTable options() {
    return {37, {{"", Written::InputType}, {"", Written::OutputType}}};
  }
  Result<void> adopt(const TensorType& stored, const Types&) {
    to = stored.element;
    return {};
  }

  OpDescription describe(const Operands&) const {
    return {.summary = "to " + nameOf(to),
            .category = OpCategory::Conversion,
            .properties = {{"to", nameOf(to)}},
            .inputNames = {"input"}};
  }

  Result<Types> infer(const Operands& operands, int) const {
    Types types = TRY(inferElementwise(operands));
    types[0].element = to;
    return types;
  }

  Result<ValueIds> spell(Builder& builder, const ValueIds& inputs, int) const {
    return ValueIds{addOnnx(builder, "Cast", inputs, {{"to", static_cast<int64_t>(to)}})};
  }
};

}  // namespace lowerdeck::tfl
