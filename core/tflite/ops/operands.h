#pragma once

#include "core/ops/onnx/expr.h"
#include "core/tflite/ops/builtin.h"
#include "core/tflite/ops/options.h"

// What the operators' infer() and spell() need to know about their inputs.
namespace lowerdeck::tfl {

// The first `required` are there, at most `optional` follow, and every rank is known.
Result<void> checkOperands(const Operands& operands, size_t required, size_t optional = 0);
Result<void> checkRank(const Value& operand, int64_t rank);
Result<void> checkSameElement(const Value& first, const Value& second);

// The elements of an integer constant.
Result<Ints> intsOf(const Value& operand);
Result<Ints> intsOf(const Value& operand, int64_t count);
// A list of sizes that is constant, or else as many free ones.
Result<Ints> sizesIn(const Value& list);
// Integers of any type and shape, as the list that ONNX's operators take.
Expr listOf(Builder& builder, ValueId id);

// The one element of an integer constant, as an axis of `data` that is not negative.
Result<int64_t> axisIn(const Value& operand, const Value& data);
// "0, 2, 1", or nothing where they are not constant.
std::string intsText(const Value& operand);

// For an operator that moves elements along one axis.
OpDescription describeAlong(Builtin builtin, int64_t axis);

// One output of this shape, with the real element type of `data`.
Types outputLike(const Value& data, Shape shape);
// For one input, and one output like it.
Result<Types> inferElementwise(const Operands& operands);

}  // namespace lowerdeck::tfl
