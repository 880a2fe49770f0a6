#pragma once

#include <map>
#include "core/base/text.h"
#include "core/ops/nn/activation.h"
#include "core/ops/onnx/formulas.h"
#include "core/ops/onnx/onnx_op.h"
#include "core/tensor/quantize.h"
#include "core/tflite/ops/operands.h"

namespace lowerdeck::tfl {

struct BinaryMeaning {
  std::string onnxType;  // Empty where it takes more than a name.
  bool compares = false;
};

inline const std::map<Builtin, BinaryMeaning>& binaryMeanings() {
  static const std::map<Builtin, BinaryMeaning> meanings{
      {Builtin::ADD, {"Add"}},
      {Builtin::SUB, {"Sub"}},
      {Builtin::MUL, {"Mul"}},
      {Builtin::DIV, {"Div"}},
      {Builtin::FLOOR_DIV, {""}},
      {Builtin::FLOOR_MOD, {""}},
      {Builtin::POW, {"Pow"}},
      {Builtin::ATAN2, {""}},
      {Builtin::MAXIMUM, {"Max"}},
      {Builtin::MINIMUM, {"Min"}},
      {Builtin::SQUARED_DIFFERENCE, {""}},
      {Builtin::PRELU, {"PRelu"}},
      {Builtin::EQUAL, {"Equal", true}},
      {Builtin::NOT_EQUAL, {"", true}},
      {Builtin::LESS, {"Less", true}},
      {Builtin::LESS_EQUAL, {"LessOrEqual", true}},
      {Builtin::GREATER, {"Greater", true}},
      {Builtin::GREATER_EQUAL, {"GreaterOrEqual", true}},
      {Builtin::LOGICAL_AND, {"And"}},
      {Builtin::LOGICAL_OR, {"Or"}},
  };
  return meanings;
}

inline ValueId spellBinary(Builder& builder, Builtin builtin, ValueId x, ValueId y) {
  switch (builtin) {
    case Builtin::FLOOR_DIV:
      return spellFloorDiv(builder, x, y);
    case Builtin::FLOOR_MOD:
      return spellFloorMod(builder, x, y);
    case Builtin::ATAN2:
      return spellAtan2(builder, x, y);
    case Builtin::NOT_EQUAL:
      return addOnnx(builder, "Not", {addOnnx(builder, "Equal", {x, y})});
    case Builtin::SQUARED_DIFFERENCE: {
      const ValueId difference = addOnnx(builder, "Sub", {x, y});
      return addOnnx(builder, "Mul", {difference, difference});
    }
    default:
      return addOnnx(builder, binaryMeanings().at(builtin).onnxType, {x, y});
  }
}

// An elementwise operator whose two inputs broadcast: ADD, SUB, MUL, DIV, FLOOR_DIV, FLOOR_MOD,
// POW, ATAN2, MAXIMUM, MINIMUM, SQUARED_DIFFERENCE, PRELU (data and slopes), the six comparisons,
// LOGICAL_AND or LOGICAL_OR.
struct Binary {
  Builtin builtin = Builtin::ADD;
  Activation activation = Activation::None;  // Only for ADD, SUB, MUL and DIV.
  // pot_scale_int16: an int16 ADD or SUB only shifts if all its scales are powers of two.
  bool powerOfTwoScales = false;

  OptionTable options() {
    const Option clamp{"fused_activation_function", &activation};
    if (builtin == Builtin::MUL || builtin == Builtin::DIV)
      return {builtin == Builtin::MUL ? 21 : 29, {clamp}};
    if (builtin != Builtin::ADD && builtin != Builtin::SUB) return {};
    return {builtin == Builtin::ADD ? 11 : 28, {clamp, {"", &powerOfTwoScales, 1}}};
  }

  OpDescription describe(const Operands& operands) const {
    OpDescription description{.title = titleWith(nameOf(builtin), activation),
                              .category = OpCategory::Arithmetic,
                              .inputNames = {"x", "y"}};
    if (builtin == Builtin::PRELU) {
      description.category = OpCategory::Activation;
      description.inputNames = {"input", "slopes"};
    }
    if (activation != Activation::None)
      description.properties = {{"activation", nameOf(activation)}};
    for (const Value* operand : operands) {
      if (!operand->constant) continue;
      const bool isNumber = operand->constant.size() == 1;
      const std::string size = operand->type.rank() == 1
                                   ? countText(operand->constant.size(), "value")
                                   : shapeText(operand->type.shape);
      description.summary =
          isNumber ? fmt::format("{:.6g}",
                                 realValues(operand->constant.load(), operand->type).toFloats()[0])
                   : size;
    }
    return description;
  }

  Result<Types> infer(const Operands& operands, int) const {
    TRY(checkOperands(operands, 2));
    TRY(checkSameElement(*operands[0], *operands[1]));
    if (!isNumeric(operands[0]->type.element)) {
      return fail("The inputs are {}; expected numbers.", nameOf(operands[0]->type.element));
    }
    Types types = outputLike(
        *operands[0], TRY(broadcastShapes(operands[0]->type.shape, operands[1]->type.shape)));
    if (binaryMeanings().at(builtin).compares) types[0].element = ElementType::Bool;
    return types;
  }

  Result<ValueIds> spell(Builder& builder, const ValueIds& inputs, int) const {
    const ValueId result = spellBinary(builder, builtin, inputs[0], inputs[1]);
    return ValueIds{spellActivation(builder, result, activation)};
  }
};

}  // namespace lowerdeck::tfl
