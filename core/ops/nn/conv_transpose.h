#pragma once

#include "core/ops/nn/activation.h"
#include "core/ops/nn/window.h"

namespace lowerdeck::nn {

// Transposed convolution. Input position i and tap t add into output position
// i * stride + t * dilation - padsBefore. So the pads crop the result, and a negative one extends
// it with bias alone; ONNX's output_padding is subtracted from padsAfter.
// Inputs: data, weights as for Conv, and an optional bias [O].
struct ConvTranspose {
  Window window;
  int64_t groups = 1;
  Activation activation = Activation::None;
  AxisOrder order = AxisOrder::ChannelsFirst;

  std::string name() const { return "nn.ConvTranspose"; }
  OpDescription describe(const Operands& operands) const;
  Result<Types> infer(const Operands& operands, int outputCount) const;
  Result<ValueIds> spell(Builder& builder, const ValueIds& inputs, int outputCount) const;
};

}  // namespace lowerdeck::nn
