#pragma once

#include "core/ops/nn/activation.h"
#include "core/ops/nn/window.h"

namespace lowerdeck::nn {

// Convolution over any number of spatial axes.
// Inputs: data, weights, and an optional bias [O]. The weights have the data's axis order:
// [O, I / groups, kernel...] or [O, kernel..., I / groups].
struct Conv {
  Window window;
  int64_t groups = 1;
  Activation activation = Activation::None;
  AxisOrder order = AxisOrder::ChannelsFirst;

  std::string name() const { return "nn.Conv"; }
  OpDescription describe(const Operands& operands) const;
  Result<Types> infer(const Operands& operands, int outputCount) const;
  Result<ValueIds> spell(Builder& builder, const ValueIds& inputs, int outputCount) const;
};

}  // namespace lowerdeck::nn
