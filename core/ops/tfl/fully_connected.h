#pragma once

#include "core/ops/nn/activation.h"
#include "core/ops/tfl/builtin.h"

namespace lowerdeck::tfl {

// Inputs: data, read as rows of I elements, weights [O, I], and an optional bias [O].
struct FullyConnected {
  static constexpr Builtin kBuiltin = Builtin::FullyConnected;
  Activation activation = Activation::None;
  bool keepNumDims = false;  // Gives [..., O] instead of [rows, O].

  std::string name() const { return opName(kBuiltin); }
  OpDescription describe(const Operands& operands) const;
  Result<Types> infer(const Operands& operands, int outputCount) const;
  Result<ValueIds> spell(Builder& builder, const ValueIds& inputs, int outputCount) const;
};

}  // namespace lowerdeck::tfl
