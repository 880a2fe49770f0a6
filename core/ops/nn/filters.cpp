#include "core/ops/nn/filters.h"

#include "core/base/text.h"
#include "core/ops/onnx/onnx_op.h"

namespace lowerdeck {

std::string filtersSummary(const Operands& operands) {
  if (operands.size() < 2 || !operands[1]) return {};
  const bool hasBias = operands.size() > 2 && operands[2];
  return shapeText(operands[1]->type.shape) +
         (hasBias ? ", bias " + shapeText(operands[2]->type.shape) : ", no bias");
}

OpDescription describeConvolution(const std::string& title, const Operands& operands,
                                  const Window& window, int64_t groups, Activation activation,
                                  AxisOrder order) {
  const bool isDepthwise =
      groups > 1 && operands[1]->type.shape[channelAxis(order, window.rank() + 2)] == 1;
  OpDescription description{
      .title = titleWith(isDepthwise ? "Depthwise " + title : title, activation),
      .summary = filtersSummary(operands),
      .category = OpCategory::Convolution,
      .properties = window.properties(),
      .inputNames = {"input", "weights", "bias"},
      .filterAxis = 0};
  description.properties.insert(
      description.properties.end(),
      {{"groups", std::to_string(groups)},
       {"activation", nameOf(activation)},
       {"channels", order == AxisOrder::ChannelsFirst ? "first" : "last"}});
  return description;
}

Result<void> checkBias(const Operands& operands, int64_t filters) {
  const Value* bias = operands.size() > 2 ? operands[2] : nullptr;
  if (bias && bias->type.hasStaticShape() && bias->type.shape != Shape{filters}) {
    return fail("The bias has the shape {}, but there are {}.", shapeText(bias->type.shape),
                countText(filters, "filter"));
  }
  return {};
}

Result<void> checkConvolution(const Operands& operands, const Window& window, int64_t groups,
                              AxisOrder order) {
  CHECK(operands.size() >= 2 && operands[0] && operands[1]);
  const TensorType& data = operands[0]->type;
  const TensorType& weights = operands[1]->type;
  if (!weights.hasStaticShape() || weights.rank() != window.rank() + 2 ||
      spatialShape(weights.shape, order) != window.kernel) {
    return fail("The weights are {}, which does not fit a kernel of {}.", shapeText(weights.shape),
                shapeText(window.kernel));
  }
  if (data.rank() != weights.rank()) {
    return fail("The input has rank {}, but the weights have rank {}.", data.rank(),
                weights.rank());
  }
  if (groups < 1 || weights.shape[0] % groups != 0) {
    return fail("{} filters do not divide into {} groups.", weights.shape[0], groups);
  }
  const int64_t channels = data.shape[channelAxis(order, data.rank())];
  const int64_t expected = weights.shape[channelAxis(order, data.rank())] * groups;
  if (channels >= 0 && channels != expected) {
    return fail("The input has {}, but the weights expect {}.", countText(channels, "channel"),
                expected);
  }
  return checkBias(operands, weights.shape[0]);
}

ValueId swapFilterAxes(Builder& builder, ValueId weights, int64_t groups) {
  Shape shape = builder.shape(weights);
  if (groups == 1) {
    Permutation swap = identityPermutation(std::ssize(shape));
    std::swap(swap[0], swap[1]);
    return addTranspose(builder, weights, swap);
  }
  const Shape grouped{groups, shape[0] / groups, shape[1],
                      elementCount(spatialShape(shape, AxisOrder::ChannelsFirst))};
  shape[0] = groups * grouped[2];
  shape[1] = grouped[1];
  return addReshape(
      builder, addTranspose(builder, addReshape(builder, weights, grouped), {0, 2, 1, 3}), shape);
}

ValueId toOnnxOrder(Builder& builder, ValueId value, AxisOrder order) {
  if (order == AxisOrder::ChannelsFirst) return value;
  return addTranspose(builder, value, toChannelsFirst(builder.type(value).rank()));
}

ValueId fromOnnxOrder(Builder& builder, ValueId value, AxisOrder order) {
  if (order == AxisOrder::ChannelsFirst) return value;
  return addTranspose(builder, value, toChannelsLast(builder.type(value).rank()));
}

}  // namespace lowerdeck
