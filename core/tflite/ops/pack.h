#pragma once

#include "core/ops/onnx/onnx_op.h"
#include "core/tflite/ops/concatenation.h"
#include "core/tflite/ops/operands.h"

namespace lowerdeck::tfl {

// Stacks its inputs, which have one shape, along a new axis.
struct Pack {
  static constexpr Builtin kBuiltin = Builtin::PACK;
  int64_t axis = 0;  // Of the output; not negative.

  OptionTable options() { return {59, {{"", Written::InputCount}, {"axis", &axis}}}; }
  Result<void> adopt(const TensorType& stored, const Types&) {
    axis = TRY(normalizeAxis(axis, stored.rank()));
    return {};
  }

  OpDescription describe(const Operands&) const { return describeAlong(kBuiltin, axis); }

  Result<Types> infer(const Operands& operands, int) const {
    TRY(checkOperands(operands, std::max<size_t>(operands.size(), 1)));
    Shape shape = operands[0]->type.shape;
    for (const Value* part : operands) {
      TRY(checkSameElement(*operands[0], *part));
      const std::optional<Shape> both = unified(shape, part->type.shape);
      if (!both)
        return fail("Cannot stack {} and {}.", shapeText(shape), shapeText(part->type.shape));
      shape = *both;
    }
    shape.insert(shape.begin() + TRY(normalizeAxis(axis, std::ssize(shape) + 1)),
                 std::ssize(operands));
    return outputLike(*operands[0], shape);
  }

  Result<ValueIds> spell(Builder& builder, const ValueIds& inputs, int) const {
    Shape shape = builder.shape(inputs[0]);
    shape.insert(shape.begin() + axis, 1);
    ValueIds parts;
    for (const ValueId input : inputs)
      parts.push_back(isStatic(shape) ? addReshape(builder, input, shape)
                                      : Expr(builder, input).unsqueeze({axis}));
    return ValueIds{builder.add(Concatenation{axis}, parts)};
  }
};

// One output for each index of an axis, which is dropped.
struct Unpack {
  static constexpr Builtin kBuiltin = Builtin::UNPACK;
  int64_t axis = 0;  // Not negative.

  OptionTable options() { return {64, {{"", Written::OutputCount}, {"axis", &axis}}}; }
  Result<void> adopt(const TensorType& stored, const Types&) {
    axis = TRY(normalizeAxis(axis, stored.rank() + 1));
    return {};
  }

  OpDescription describe(const Operands&) const { return describeAlong(kBuiltin, axis); }

  Result<Types> infer(const Operands& operands, int outputCount) const {
    TRY(checkOperands(operands, 1));
    Shape shape = operands[0]->type.shape;
    const auto along = shape.begin() + TRY(normalizeAxis(axis, std::ssize(shape)));
    if (*along != outputCount && *along != kFreeDim)
      return fail("It has {} outputs for an axis of {}.", outputCount, *along);
    shape.erase(along);
    return Types(outputCount, outputLike(*operands[0], shape)[0]);
  }

  Result<ValueIds> spell(Builder& builder, const ValueIds& inputs, int outputCount) const {
    ValueIds parts;
    for (int64_t index = 0; index < outputCount; ++index) {
      const ValueId at = builder.constant(Tensor::scalar(index), "index");
      parts.push_back(addOnnx(builder, "Gather", {inputs[0], at}, {{"axis", axis}}));
    }
    return parts;
  }
};

}  // namespace lowerdeck::tfl
