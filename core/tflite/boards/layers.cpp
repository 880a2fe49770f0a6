#include "core/tensor/quantize.h"
#include "core/tflite/boards/rewrites.h"
#include "core/tflite/lower/moves.h"
#include "core/tflite/ops/binary.h"
#include "core/tflite/ops/board_limits.h"
#include "core/tflite/ops/conv_2d.h"
#include "core/tflite/ops/fully_connected.h"
#include "core/tflite/ops/transpose_conv.h"
#include "core/tflite/ops/unary.h"

namespace lowerdeck::lowering {
namespace {

// Keeps a reshaped value lined up with the float value behind `model`, for comparing the layer.
ValueId reshapedTwin(Lowering& patch, ValueId model, const Shape& shape) {
  if (patch.shape(model) == shape) return model;
  const ValueId value = reshape(patch, model, shape);
  if (const auto derivation = patch.value(model).derivation)
    patch.setDerivation(value, *derivation);
  return value;
}

ValueId addCodedLikeOutput(Lowering& patch, const Op& op, const ValueIds& inputs) {
  const ValueId result = patch.add(op, inputs);
  patch.setQuantizationLike(result, patch.node().output());
  return result;
}

ValueId boundLikeOutput(Lowering& patch, float bound) {
  const TensorType& type = patch.type(patch.node().output());
  if (!type.quant) return patch.scalar(bound);
  const ValueId code = patch.constant(quantize(Tensor::scalar(bound), type.element, *type.quant));
  patch.setQuantizationLike(code, patch.node().output());
  return code;
}

}  // namespace

// FULLY_CONNECTED  =>  RESHAPE -> FULLY_CONNECTED on [rows, features] -> RESHAPE
ValueId denseOnRows(Lowering& patch) {
  tfl::FullyConnected dense = *patch.node().as<tfl::FullyConnected>();
  dense.keepNumDims = false;
  const int64_t features = patch.inputShape(1)[1];
  ValueIds inputs = patch.node().inputs;
  inputs[0] = reshape(patch, inputs[0], {elementCount(patch.inputShape()) / features, features});
  return reshape(patch, patch.addMain(dense, inputs), patch.outputShape());
}

// FULLY_CONNECTED  =>  RESHAPE -> 1×1 CONV_2D -> RESHAPE, which keeps a scale for each channel
ValueId denseAsConvolution(Lowering& patch) {
  const int64_t filters = patch.inputShape(1)[0];
  const int64_t features = patch.inputShape(1)[1];
  ValueIds inputs = patch.node().inputs;
  inputs[0] =
      reshapedTwin(patch, inputs[0], {1, 1, elementCount(patch.inputShape()) / features, features});
  inputs[1] = reshapedTwin(patch, inputs[1], {filters, 1, 1, features});
  const ValueId image = patch.addMain(
      tfl::Conv2D{.activation = patch.node().as<tfl::FullyConnected>()->activation}, inputs);
  if (const auto derivation = patch.value(patch.node().output()).derivation) {
    patch.setDerivation(image, *derivation);
  }
  return reshape(patch, image, patch.outputShape());
}

// TRANSPOSE_CONV with an activation  =>  TRANSPOSE_CONV -> RELU, RELU6, or MAXIMUM -> MINIMUM
ValueId withActivationApart(Lowering& patch) {
  tfl::TransposeConv conv = *patch.node().as<tfl::TransposeConv>();
  const Activation activation = std::exchange(conv.activation, Activation::None);
  const ValueId sums = patch.addMain(conv, patch.node().inputs);
  if (activation != Activation::ReluN1To1) {
    const Builtin clamp = activation == Activation::Relu ? Builtin::RELU : Builtin::RELU6;
    return addCodedLikeOutput(patch, tfl::Unary{clamp}, {sums});
  }
  const ValueId raised =
      addCodedLikeOutput(patch, tfl::Binary{Builtin::MAXIMUM}, {sums, boundLikeOutput(patch, -1)});
  return addCodedLikeOutput(patch, tfl::Binary{Builtin::MINIMUM},
                            {raised, boundLikeOutput(patch, 1)});
}

// CONV_2D with groups  =>  STRIDED_SLICE -> CONV_2D for each group -> CONCATENATION
ValueId groupByGroup(Lowering& patch) {
  const Node& node = patch.node();
  const Node* unpacker = patch.graph().producer(node.input(1));
  if (unpacker && patch.graph().constant(unpacker->input(0))) {
    throw OperandError("Its weights are packed, so it is split only once it is quantized.");
  }
  const int64_t channels = patch.inputShape(1)[3];
  const int64_t groups = patch.inputShape()[3] / channels;
  const int64_t filters = patch.inputShape(1)[0] / groups;
  ValueIds parts;
  for (int64_t group = 0; group < groups; ++group) {
    ValueIds inputs{sliceAxis(patch, node.input(0), 3, group * channels, channels)};
    for (const auto& [input, role] : {std::pair(1, "weight"), std::pair(2, "bias")}) {
      if (!node.hasInput(input)) continue;
      inputs.push_back(sliceAxis(patch, node.input(input), 0, group * filters, filters));
      patch.setName(inputs.back(), fmt::format("{}.{}{}", node.name, role, group));
    }
    parts.push_back(addCodedLikeOutput(patch, node.op, inputs));
  }
  return concat(patch, parts, 3);
}

// CONV_2D  =>  STRIDED_SLICE -> CONV_2D, which then ends at its input's last column
ValueId withoutUnreadColumns(Lowering& patch) {
  tfl::Conv2D conv = *patch.node().as<tfl::Conv2D>();
  conv.padding = tfl::Padding::Valid;  // SAME pads nothing where columns are left over.
  ValueIds inputs = patch.node().inputs;
  inputs[0] = sliceAxis(patch, inputs[0], 2, 0,
                        patch.inputShape()[2] - tfl::unreadColumnsOf(patch.graph(), patch.node()));
  return patch.addMain(conv, inputs);
}

// int4 weights  =>  the same codes as int8
ValueId withInt8Weights(Lowering& patch) {
  ValueIds inputs = patch.node().inputs;
  const Value weights = patch.value(inputs[1]);
  if (!weights.constant) throw OperandError("Its weights are computed at run time.");
  inputs[1] = patch.constant(weights.constant.castTo(ElementType::Int8), "weight");
  if (weights.type.quant) patch.setQuantization(inputs[1], ElementType::Int8, *weights.type.quant);
  return patch.addMain(patch.node().op, inputs);
}

}  // namespace lowerdeck::lowering
