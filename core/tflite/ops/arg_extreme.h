#pragma once

#include "core/ops/onnx/onnx_op.h"
#include "core/tflite/ops/cast.h"
#include "core/tflite/ops/operands.h"

namespace lowerdeck::tfl {

// The index of the first largest or smallest element along an axis, which is dropped.
// Inputs: data, and the axis.
struct ArgExtreme {
  Builtin builtin = Builtin::ARG_MAX;       // Or ARG_MIN.
  ElementType output = ElementType::Int64;  // Or Int32.

  OptionTable options() const {
    return {builtin == Builtin::ARG_MAX ? 40 : 57, {{"", Written::OutputType}}};
  }
  Result<void> adopt(const TensorType& stored, const Types&) {
    output = stored.element;
    return {};
  }

  OpDescription describe(const Operands& operands) const {
    return {.summary = "axis " + intsText(*operands[1]),
            .category = OpCategory::Pool,
            .properties = {{"output type", nameOf(output)}},
            .inputNames = {"input", "axis"}};
  }

  Result<Types> infer(const Operands& operands, int) const {
    TRY(checkOperands(operands, 2));
    Shape shape = operands[0]->type.shape;
    shape.erase(shape.begin() + TRY(axisIn(*operands[1], *operands[0])));
    return Types{{.element = output, .shape = shape}};
  }

  Result<ValueIds> spell(Builder& builder, const ValueIds& inputs, int) const {
    const int64_t axis = TRY(axisIn(builder.value(inputs[1]), builder.value(inputs[0])));
    const ValueId indices = addOnnx(builder, builtin == Builtin::ARG_MAX ? "ArgMax" : "ArgMin",
                                    {inputs[0]}, {{"axis", axis}, {"keepdims", int64_t{0}}});
    return ValueIds{output == ElementType::Int64 ? indices : builder.add(Cast{output}, {indices})};
  }
};

}  // namespace lowerdeck::tfl
