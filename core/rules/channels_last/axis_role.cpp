
#include "core/rules/channels_last/axis_role.h"
#include "core/ops/nn/conv.h"
#include "core/ops/nn/conv_transpose.h"
#include "core/ops/nn/layer_norm.h"
#include "core/ops/nn/pool.h"
#include "core/ops/nn/scale.h"
#include "core/ops/onnx/parameters.h"

namespace lowerdeck {
namespace {

using Need = AxisRole::Need;

// The kinds of Resize that ONNX Runtime also runs channel-last, so that every state runs.
bool resizesImage(const Graph& graph, const Node& node, const OnnxOp& op) {
  const Shape& from = graph.shape(node.input(0));
  const Shape& to = graph.shape(node.output());
  const auto isFixed = [&](size_t index) {
    return !node.hasInput(index) || graph.constant(node.input(index));
  };
  return from.size() == 4 && to.size() == 4 && from[0] == to[0] && from[1] == to[1] && isFixed(2) &&
         isFixed(3) && op.getString("mode", "nearest") != "cubic" &&
         op.getInt("antialias", 0) == 0 &&
         op.getString("coordinate_transformation_mode", "") != "tf_crop_and_resize";
}

Need needOfOnnx(const Graph& graph, const Node& node, const OnnxOp& op) {
  const std::string& type = op.type;
  if (type == "DepthToSpace" || type == "SpaceToDepth") {
    const Shape& shape = graph.shape(node.input(0));
    return shape.size() == 4 && shape[1] != kFreeDim ? Need::ChannelsLast : Need::AsItIs;
  }
  if (type == "Resize") return resizesImage(graph, node, op) ? Need::ChannelsLast : Need::AsItIs;
  bool follows = isElementwise(op) || type == "Concat" || type == "Split" || type == "ArgMax" ||
                 type == "ArgMin";
  if (type == "Softmax" || type == "LogSoftmax") follows = axisOf(graph, node, -1).value_or(0) == 1;
  if (type.starts_with("Reduce")) follows = reducedAxesOf(graph, node).has_value();
  if (type == "Slice") follows = sliceRangesOf(graph, node).has_value();
  if (type == "Pad") follows = padAmountsOf(graph, node).has_value();
  if (type == "Tile") follows = static_cast<bool>(graph.constant(node.input(1)));
  return follows ? Need::Either : Need::AsItIs;
}

template <class T>
bool isChannelsFirst(const Node& node) {
  return node.as<T>() && node.as<T>()->order == AxisOrder::ChannelsFirst;
}

}  // namespace

AxisRole axisRoleOf(const Graph& graph, const Node& node) {
  if (!node.hasInput(0) || node.output() == ValueId::None) return {};
  AxisRole role{.rank = graph.type(node.input(0)).rank(), .dataInputs = {0}};
  const OnnxOp* op = matchOnnx(node);
  if (isChannelsFirst<nn::Conv>(node) || isChannelsFirst<nn::ConvTranspose>(node) ||
      isChannelsFirst<nn::Pool>(node)) {
    role.need = Need::ChannelsLast;
    if (node.hasInput(1)) role.dataInputs.push_back(1);  // The weights.
  } else if (node.as<nn::Scale>() || node.as<nn::LayerNorm>() || node.is(OpKind::Quantize) ||
             node.is(OpKind::Dequantize)) {
    role.need = Need::Either;
  } else if (op && op->infer(graph.operands(node), static_cast<int>(node.outputs.size()))) {
    role.need = needOfOnnx(graph, node, *op);
  }

  if (node.as<nn::LayerNorm>() || (op && (isElementwise(*op) || op->type == "Concat"))) {
    role.rank = graph.type(node.output()).rank();
    role.dataInputs.clear();
    for (size_t index = 0; index < node.inputs.size(); ++index) {
      if (!node.hasInput(index)) continue;
      const TensorType& type = graph.type(node.input(index));
      if (type.rank() != role.rank && !type.hasStaticShape()) return {};
      // A single number broadcasts the same way in any order.
      if (type.rank() == role.rank || elementCount(type.shape) != 1)
        role.dataInputs.push_back(index);
    }
  }
  return role.rank >= 3 ? role : AxisRole();
}

bool transposesBy(const Graph& graph, const Node* node, Permutation (*direction)(int64_t)) {
  if (!matchOnnx(node, "Transpose")) return false;
  const Result<Permutation> permutation = permutationOf(graph, *node);
  return permutation && *permutation == direction(std::ssize(*permutation));
}

}  // namespace lowerdeck
