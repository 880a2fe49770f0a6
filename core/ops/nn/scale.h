#pragma once

#include "core/graph/builder.h"

namespace lowerdeck::nn {

// y = x * factors + offsets, with one pair for each index of `axis`.
// Inputs: data, and the constants factors [C] and offsets [C].
struct Scale {
  int64_t axis = 1;
  std::string origin;  // What it stands for: "BatchNormalization".

  std::string name() const { return "nn.Scale"; }
  OpDescription describe(const Operands& operands) const;
  Result<Types> infer(const Operands& operands, int outputCount) const;
  Result<ValueIds> spell(Builder& builder, const ValueIds& inputs, int outputCount) const;
};

}  // namespace lowerdeck::nn
