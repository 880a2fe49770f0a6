#pragma once

#include "core/base/text.h"
#include "core/ops/onnx/formulas.h"
#include "core/ops/onnx/onnx_op.h"
#include "core/tflite/ops/operands.h"

namespace lowerdeck::tfl {

// In ONNX's order: all starts, then all ends. Computed ones are kFreeDim.
inline Result<Ints> onnxPadsOf(const Value& data, const Value& amounts) {
  const int64_t rank = data.type.rank();
  if (!amounts.constant && amounts.type.sizeOrZero() == 2 * rank) return sizesIn(amounts);
  const Ints pairs = TRY(intsOf(amounts, 2 * rank));
  Ints pads(pairs.size());
  for (int64_t index = 0; index < 2 * rank; ++index) {
    if (pairs[index] < 0) return fail("The amounts [{}] include a negative one.", listText(pairs));
    pads[index % 2 * rank + index / 2] = pairs[index];
  }
  return pads;
}

inline ValueId spellPads(Builder& builder, ValueId amounts, const Ints& pads) {
  if (isStatic(pads)) return builder.int64s(pads, "pads");
  return listOf(builder, amounts)
      .reshape({std::ssize(pads) / 2, 2})
      .transpose({1, 0})
      .reshape(Shape{std::ssize(pads)});
}

inline Types paddedLike(const Value& data, const Ints& pads) {
  Shape shape = data.type.shape;
  for (size_t index = 0; index < pads.size(); ++index) {
    int64_t& size = shape[index % shape.size()];
    size = isStatic({size, pads[index]}) ? size + pads[index] : kFreeDim;
  }
  return outputLike(data, shape);
}

inline OpDescription describePadding(const Operands& operands) {
  return {.summary = intsText(*operands[1]),
          .category = OpCategory::Movement,
          .inputNames = {"input", "amounts", "value"}};
}

// Inputs: data, the amounts [rank, 2] before and after each axis, and for PADV2 the value to pad
// with. PAD pads with a real zero.
struct Pad {
  Builtin builtin = Builtin::PAD;  // Or PADV2.

  OpDescription describe(const Operands& operands) const { return describePadding(operands); }

  Result<Types> infer(const Operands& operands, int) const {
    TRY(checkOperands(operands, builtin == Builtin::PADV2 ? 3 : 2));
    if (builtin == Builtin::PADV2) {
      TRY(checkSameElement(*operands[0], *operands[2]));
      if (elementCount(operands[2]->type.shape) != 1) {
        return fail("The value is {}; expected one element.", shapeText(operands[2]->type.shape));
      }
    }
    return paddedLike(*operands[0], TRY(onnxPadsOf(*operands[0], *operands[1])));
  }

  Result<ValueIds> spell(Builder& builder, const ValueIds& inputs, int) const {
    const Ints pads = TRY(onnxPadsOf(builder.value(inputs[0]), builder.value(inputs[1])));
    ValueIds onnxInputs{inputs[0], spellPads(builder, inputs[1], pads)};
    if (builtin == Builtin::PADV2) onnxInputs.push_back(addReshape(builder, inputs[2], {}));
    return ValueIds{addOnnx(builder, "Pad", onnxInputs)};
  }
};

// Pads with the data's mirror image. Inputs: data, and the amounts [rank, 2].
struct MirrorPad {
  static constexpr Builtin kBuiltin = Builtin::MIRROR_PAD;
  bool symmetric = false;  // Repeats the edge element: b a | a b c, and not c b | a b c.

  OptionTable options() { return {77, {{"symmetric", &symmetric}}}; }

  OpDescription describe(const Operands& operands) const {
    OpDescription description = describePadding(operands);
    description.properties = {{"mode", symmetric ? "SYMMETRIC" : "REFLECT"}};
    return description;
  }

  Result<Types> infer(const Operands& operands, int) const {
    TRY(checkOperands(operands, 2));
    const Shape& shape = operands[0]->type.shape;
    const Ints pads = TRY(onnxPadsOf(*operands[0], *operands[1]));
    for (size_t index = 0; index < pads.size(); ++index) {
      const int64_t size = shape[index % shape.size()];
      if (size != kFreeDim && pads[index] > 0 && pads[index] > size - (symmetric ? 0 : 1)) {
        return fail("Cannot mirror {} of an axis of {}.", countText(pads[index], "element"), size);
      }
    }
    return paddedLike(*operands[0], pads);
  }

  Result<ValueIds> spell(Builder& builder, const ValueIds& inputs, int) const {
    const Ints pads = TRY(onnxPadsOf(builder.value(inputs[0]), builder.value(inputs[1])));
    if (!symmetric) {
      return ValueIds{addOnnx(builder, "Pad", {inputs[0], spellPads(builder, inputs[1], pads)},
                              {{"mode", std::string("reflect")}})};
    }
    if (isStatic(pads) && isStatic(builder.shape(inputs[0])))
      return ValueIds{spellSymmetricPad(builder, inputs[0], pads)};
    Expr x(builder, inputs[0]);
    const Expr amounts(builder, spellPads(builder, inputs[1], pads));
    for (int64_t axis = 0, rank = x.rank(); axis < rank; ++axis) {
      if (pads[axis] == 0 && pads[axis + rank] == 0) continue;
      const Expr size = x.size(axis);
      const Expr at =
          (size + amounts.at(0, axis) + amounts.at(0, axis + rank)).range() - amounts.at(0, axis);
      x = x.gather(at.apply("Max", {-1 - at}).apply("Min", {size * 2 - 1 - at}), axis);
    }
    return ValueIds{x};
  }
};

}  // namespace lowerdeck::tfl
