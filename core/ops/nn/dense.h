#pragma once

#include "core/ops/nn/activation.h"

namespace lowerdeck::nn {

// A fully connected layer: [..., I] to [..., O].
// Inputs: data, weights [O, I], and an optional bias [O].
struct Dense {
  Activation activation = Activation::None;

  std::string name() const { return "nn.Dense"; }
  OpDescription describe(const Operands& operands) const;
  Result<Types> infer(const Operands& operands, int outputCount) const;
  Result<ValueIds> spell(Builder& builder, const ValueIds& inputs, int outputCount) const;
};

}  // namespace lowerdeck::nn
