#pragma once

#include "core/graph/builder.h"

namespace lowerdeck::nn {

// y = (x - mean) / sqrt(variance + epsilon) * gamma + beta, with the statistics taken over `axes`.
// Inputs: data, and the optional constants gamma and beta, which broadcast against it.
struct LayerNorm {
  Ints axes;  // Sorted, and not negative.
  float epsilon = 1e-5F;

  std::string name() const { return "nn.LayerNorm"; }
  OpDescription describe(const Operands& operands) const;
  Result<Types> infer(const Operands& operands, int outputCount) const;
  Result<ValueIds> spell(Builder& builder, const ValueIds& inputs, int outputCount) const;

  struct Parts {
    ValueId result;
    ValueId mean;
    ValueId inverseDeviation;
  };
  // The same in reductions and elementwise operators. Here gamma and beta need not be constant.
  Parts decompose(Builder& builder, const ValueIds& inputs) const;
};

}  // namespace lowerdeck::nn
