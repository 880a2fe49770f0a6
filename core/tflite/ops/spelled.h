#pragma once

#include "core/tflite/ops/builtin.h"
#include "core/tflite/ops/operands.h"

namespace lowerdeck::tfl {

// An operator without options whose spelling says all about it. spelled.cpp lists them.
struct Spelled {
  Builtin builtin = Builtin::RANGE;

  OpDescription describe(const Operands& operands) const;
  Result<Types> infer(const Operands& operands, int outputCount) const;
  Result<ValueIds> spell(Builder& builder, const ValueIds& inputs, int outputCount) const;
};

// The largest float32 below the number, so that `>` can stand for `>=`.
float justBelow(float number);

// The first rows of a list that may be too short, which is then padded with zeros.
Expr firstRowsOf(const Expr& rows, int64_t count);

}  // namespace lowerdeck::tfl
