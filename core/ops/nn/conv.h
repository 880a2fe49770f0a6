#pragma once

#include "core/ops/nn/activation.h"
#include "core/ops/nn/window.h"

namespace lowerdeck::nn {

// Convolution over any number of spatial axes.
// Inputs: data, weights [O, I / groups, kernel...] in either axis order, and an optional bias [O].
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
