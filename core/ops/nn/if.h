#pragma once

#include "core/graph/op.h"

namespace lowerdeck::nn {

// Gives the results of one of two branches, which lie in its own graph. See OpTraits::branches.
struct If {
  std::string name() const { return "nn.If"; }
  OpDescription describe(const Operands& operands) const;
  Result<Types> infer(const Operands& operands, int outputCount) const;
  // It fails: writers nest the branches instead.
  Result<ValueIds> spell(Builder& builder, const ValueIds& inputs, int outputCount) const;
};

inline OpTraits traitsOf(const If&) { return {.branches = true}; }

}  // namespace lowerdeck::nn
