#pragma once

#include <algorithm>
#include <utility>
#include "core/ops/onnx/onnx_op.h"
#include "core/tflite/ops/operands.h"

namespace lowerdeck::tfl {

// Joins its inputs along one axis.
struct Concatenation {
  static constexpr Builtin kBuiltin = Builtin::CONCATENATION;
  int64_t axis = 0;  // Not negative.

  OptionTable options() {
    return {10, {{"axis", &axis}, {"", Required{false, "It has a fused activation."}}}};
  }
  Result<void> adopt(const TensorType& stored, const Types&) {
    axis = TRY(normalizeAxis(axis, stored.rank()));
    return {};
  }

  OpDescription describe(const Operands&) const { return describeAlong(kBuiltin, axis); }

  Result<Types> infer(const Operands& operands, int) const {
    TRY(checkOperands(operands, std::max<size_t>(operands.size(), 1)));
    const Shape& first = operands[0]->type.shape;
    if (axis < 0 || axis >= std::ssize(first)) {
      return fail("There is no axis {} in {}.", axis, shapeText(first));
    }
    Shape joined = first;
    joined[axis] = 0;
    for (const Value* part : operands) {
      TRY(checkSameElement(*operands[0], *part));
      TRY(checkRank(*part, std::ssize(first)));
      Shape others = part->type.shape;
      const int64_t more = std::exchange(others[axis], kFreeDim);
      const std::optional<Shape> both = unified(joined, others);
      if (!both)
        return fail("Cannot join {} and {} along axis {}.", shapeText(first),
                    shapeText(part->type.shape), axis);
      joined =
          withSize(*both, axis, isStatic({joined[axis], more}) ? joined[axis] + more : kFreeDim);
    }
    return outputLike(*operands[0], joined);
  }

  Result<ValueIds> spell(Builder& builder, const ValueIds& inputs, int) const {
    return ValueIds{addOnnx(builder, "Concat", inputs, {{"axis", axis}})};
  }
};

}  // namespace lowerdeck::tfl
