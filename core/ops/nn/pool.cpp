#include "core/ops/nn/pool.h"

#include <limits>

#include "core/base/text.h"
#include "core/ops/nn/filters.h"
#include "core/ops/onnx/onnx_op.h"
#include "core/ops/onnx/window_attributes.h"

namespace lowerdeck::nn {
namespace {

// Moves part of a window's padding into a Pad in front of the pool.
ValueId padExplicitly(Builder& builder, ValueId input, Window& window, const Ints& before,
                      const Ints& after, double fill) {
  const Window part{.padsBefore = imageShape(0, 0, before, AxisOrder::ChannelsFirst),
                    .padsAfter = imageShape(0, 0, after, AxisOrder::ChannelsFirst)};
  for (int64_t axis = 0; axis < window.rank(); ++axis) {
    window.padsBefore[axis] -= before[axis];
    window.padsAfter[axis] -= after[axis];
  }
  return addOnnx(builder, "Pad",
                 {input, builder.int64s(part.onnxPads(), "pads"),
                  builder.scalar(fill, builder.type(input).element)});
}

// ONNX Runtime refuses pads as large as the kernel, which a dilated window can have.
bool hasWidePads(const Window& window) {
  for (int64_t axis = 0; axis < window.rank(); ++axis) {
    if (std::max(window.padsBefore[axis], window.padsAfter[axis]) >= window.kernel[axis]) {
      return true;
    }
  }
  return false;
}

}  // namespace

OpDescription Pool::describe(const Operands& /*operands*/) const {
  OpDescription description{
      .title = kind == Kind::Max ? "MaxPool" : "AveragePool",
      .summary = shapeText(window.kernel) + ", stride " + shapeText(window.strides),
      .category = OpCategory::Pool,
      .properties = window.properties(),
      .inputNames = {"input"}};
  if (!countedBefore.empty()) {
    description.properties.push_back(
        {"counted pads", listText(countedBefore) + ", " + listText(countedAfter)});
  }
  description.properties.push_back(
      {"channels", order == AxisOrder::ChannelsFirst ? "first" : "last"});
  return description;
}

Result<Types> Pool::infer(const Operands& operands, int /*outputCount*/) const {
  const TensorType& data = operands.at(0)->type;
  if (data.rank() < 3) return fail("The input has rank {}; pooling needs at least 3.", data.rank());
  const Shape spatial = TRY(window.outputShape(spatialShape(data.shape, order)));
  const int64_t channels = data.shape[channelAxis(order, data.rank())];
  return Types{{data.realElement(), imageShape(data.shape[0], channels, spatial, order)}};
}

Result<ValueIds> Pool::spell(Builder& builder, const ValueIds& inputs, int /*outputCount*/) const {
  ValueId input = toOnnxOrder(builder, inputs[0], order);
  Window rest = window;
  OnnxOp pool{kind == Kind::Max ? "MaxPool" : "AveragePool"};
  if (kind == Kind::Max && hasWidePads(window)) {
    input = padExplicitly(builder, input, rest, window.padsBefore, window.padsAfter,
                          -std::numeric_limits<double>::infinity());
  } else if (kind == Kind::Average && !countedBefore.empty()) {
    if (countedBefore == window.padsBefore && countedAfter == window.padsAfter &&
        !hasWidePads(window)) {
      pool.set({"count_include_pad", 1});
    } else {
      input = padExplicitly(builder, input, rest, countedBefore, countedAfter, 0);
    }
  }
  pool.set({"kernel_shape", rest.kernel});
  pool.set({"strides", rest.strides});
  // ONNX Runtime cannot load a quantized AveragePool that has this attribute at all.
  if (rest.dilations != Ints(rest.rank(), 1)) pool.set({"dilations", rest.dilations});
  pool.set(paddingAttributeOf(rest));
  return ValueIds{fromOnnxOrder(builder, builder.add(pool, {input}), order)};
}

}  // namespace lowerdeck::nn
