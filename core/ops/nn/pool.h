#pragma once

#include "core/graph/builder.h"
#include "core/ops/nn/window.h"

namespace lowerdeck::nn {

// Pooling over any number of spatial axes. Positions in the padding never win a maximum.
// ONNX's ceil_mode is part of padsAfter.
struct Pool {
  enum class Kind { Max, Average };
  Kind kind = Kind::Max;
  Window window;
  // How much of the window's padding an average counts as zeros; the rest it does not count at all.
  // Empty for none.
  Ints countedBefore;
  Ints countedAfter;
  AxisOrder order = AxisOrder::ChannelsFirst;

  std::string name() const { return "nn.Pool"; }
  OpDescription describe(const Operands& operands) const;
  Result<Types> infer(const Operands& operands, int outputCount) const;
  Result<ValueIds> spell(Builder& builder, const ValueIds& inputs, int outputCount) const;
};

}  // namespace lowerdeck::nn
