#pragma once

#include "core/ops/nn/activation.h"
#include "core/ops/nn/window.h"

// What Conv, ConvTranspose and Dense share: data, weights and an optional bias.
namespace lowerdeck {

// "96×1×3×3, bias 96"
std::string filtersSummary(const Operands& operands);

OpDescription describeConvolution(const std::string& title, const Operands& operands,
                                  const Window& window, int64_t groups, Activation activation,
                                  AxisOrder order);

Result<void> checkBias(const Operands& operands, int64_t filters);
// Checks the ranks, and the weights against the data and the window.
Result<void> checkConvolution(const Operands& operands, const Window& window, int64_t groups,
                              AxisOrder order);

// Turns weights [A, B / groups, kernel...] into [B, A / groups, kernel...]: between ONNX's order
// for transposed convolution and ours, in either direction.
ValueId swapFilterAxes(Builder& builder, ValueId weights, int64_t groups);

// These add a Transpose for ChannelsLast, as ONNX's operators need channels first.
ValueId toOnnxOrder(Builder& builder, ValueId value, AxisOrder order);
ValueId fromOnnxOrder(Builder& builder, ValueId value, AxisOrder order);

}  // namespace lowerdeck
