#pragma once

#include <map>
#include "core/ops/nn/activation.h"
#include "core/ops/onnx/onnx_op.h"
#include "core/tflite/ops/operands.h"

namespace lowerdeck::tfl {

struct UnaryMeaning {
  OpCategory category;
  std::string onnxType;  // Empty where it takes more than a name.
};

inline const std::map<Builtin, UnaryMeaning>& unaryMeanings() {
  using enum OpCategory;
  static const std::map<Builtin, UnaryMeaning> meanings{
      {Builtin::ABS, {Arithmetic, "Abs"}},
      {Builtin::CEIL, {Arithmetic, "Ceil"}},
      {Builtin::COS, {Arithmetic, "Cos"}},
      {Builtin::ELU, {Activation, "Elu"}},
      {Builtin::EXP, {Arithmetic, "Exp"}},
      {Builtin::FLOOR, {Arithmetic, "Floor"}},
      {Builtin::HARD_SWISH, {Activation, "HardSwish"}},
      {Builtin::LOG, {Arithmetic, "Log"}},
      {Builtin::LOGICAL_NOT, {Arithmetic, "Not"}},
      {Builtin::LOGISTIC, {Activation, "Sigmoid"}},
      {Builtin::LOG_SOFTMAX, {Activation, "LogSoftmax"}},
      {Builtin::NEG, {Arithmetic, "Neg"}},
      {Builtin::RELU, {Activation, "Relu"}},
      {Builtin::RELU6, {Activation, ""}},
      {Builtin::RELU_N1_TO_1, {Activation, ""}},
      {Builtin::ROUND, {Arithmetic, "Round"}},
      {Builtin::RSQRT, {Arithmetic, ""}},
      {Builtin::SIGN, {Arithmetic, "Sign"}},
      {Builtin::SIN, {Arithmetic, "Sin"}},
      {Builtin::SQRT, {Arithmetic, "Sqrt"}},
      {Builtin::SQUARE, {Arithmetic, ""}},
      {Builtin::TANH, {Activation, "Tanh"}},
  };
  return meanings;
}

// An operator with one input and no options: ABS, CEIL, COS, ELU, EXP, FLOOR, HARD_SWISH, LOG,
// LOGICAL_NOT, LOGISTIC, LOG_SOFTMAX, NEG, RELU, RELU6, RELU_N1_TO_1, ROUND, RSQRT, SIGN, SIN,
// SQRT, SQUARE or TANH.
struct Unary {
  Builtin builtin = Builtin::RELU;

  OpDescription describe(const Operands&) const {
    return {.category = unaryMeanings().at(builtin).category, .inputNames = {"input"}};
  }

  Result<Types> infer(const Operands& operands, int) const { return inferElementwise(operands); }

  Result<ValueIds> spell(Builder& builder, const ValueIds& inputs, int) const {
    const ValueId x = inputs[0];
    switch (builtin) {
      case Builtin::RELU6:
        return ValueIds{spellActivation(builder, x, Activation::Relu6)};
      case Builtin::RELU_N1_TO_1:
        return ValueIds{spellActivation(builder, x, Activation::ReluN1To1)};
      case Builtin::RSQRT:
        return ValueIds{addOnnx(builder, "Reciprocal", {addOnnx(builder, "Sqrt", {x})})};
      case Builtin::SQUARE:
        return ValueIds{addOnnx(builder, "Mul", {x, x})};
      default:
        return ValueIds{addOnnx(builder, unaryMeanings().at(builtin).onnxType, {x})};
    }
  }
};

}  // namespace lowerdeck::tfl
