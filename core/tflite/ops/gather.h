#pragma once

#include "core/ops/onnx/onnx_op.h"
#include "core/tflite/ops/cast.h"
#include "core/tflite/ops/operands.h"

namespace lowerdeck::tfl {

inline Result<void> checkGatherOperands(const Operands& operands) {
  TRY(checkOperands(operands, 2));
  const ElementType element = operands[1]->type.realElement();
  if (isInteger(element)) return {};
  return fail("The indices are {}; expected integers.", nameOf(element));
}

// Picks indices of one axis. Inputs: data, and the indices, which are not negative.
struct Gather {
  static constexpr Builtin kBuiltin = Builtin::GATHER;
  int64_t axis = 0;

  OptionTable options() {
    return {23, {{"axis", &axis}, {"", Required{0, "It has batch dimensions."}}}};
  }

  OpDescription describe(const Operands&) const {
    OpDescription description = describeAlong(kBuiltin, axis);
    description.inputNames = {"input", "indices"};
    return description;
  }

  Result<Types> infer(const Operands& operands, int) const {
    TRY(checkGatherOperands(operands));
    Shape shape = operands[0]->type.shape;
    const Shape& indices = operands[1]->type.shape;
    const int64_t along = TRY(normalizeAxis(axis, std::ssize(shape)));
    shape.insert(shape.erase(shape.begin() + along), indices.begin(), indices.end());
    return outputLike(*operands[0], shape);
  }

  Result<ValueIds> spell(Builder& builder, const ValueIds& inputs, int) const {
    return ValueIds{addOnnx(builder, "Gather", inputs, {{"axis", axis}})};
  }
};

// Picks along the leading axes. Inputs: data, and indices [..., number of axes], not negative.
struct GatherNd {
  static constexpr Builtin kBuiltin = Builtin::GATHER_ND;

  OpDescription describe(const Operands&) const {
    return {.category = OpCategory::Movement, .inputNames = {"input", "indices"}};
  }

  Result<Types> infer(const Operands& operands, int) const {
    TRY(checkGatherOperands(operands));
    const Shape& data = operands[0]->type.shape;
    const Shape& indices = operands[1]->type.shape;
    if (indices.empty() || indices.back() < 0 || indices.back() > std::ssize(data)) {
      return fail("Indices of {} do not fit data of {}.", shapeText(indices), shapeText(data));
    }
    Shape shape(indices.begin(), indices.end() - 1);
    shape.insert(shape.end(), data.begin() + indices.back(), data.end());
    return outputLike(*operands[0], shape);
  }

  Result<ValueIds> spell(Builder& builder, const ValueIds& inputs, int) const {
    const ValueId indices = builder.add(Cast{ElementType::Int64}, {inputs[1]});
    return ValueIds{addOnnx(builder, "GatherND", {inputs[0], indices})};
  }
};

}  // namespace lowerdeck::tfl
