#include "core/rules/merge_convolutions/convolution_parts.h"

namespace lowerdeck {

Outcome awaitShapes(const Graph& graph, const Node& node, const OnnxOp& op) {
  const TensorType& data = graph.type(node.input(0));
  if (!data.ranked || !graph.type(node.input(1)).hasStaticShape()) {
    return decline("The rank of its input or the shape of its weights is not known.");
  }
  const std::string mode = op.getString("auto_pad", "");
  const bool padsFollowSize = mode == "SAME_LOWER" || (mode == "SAME_UPPER" && op.type != "Conv") ||
                              op.find<Ints>("output_shape");
  if (padsFollowSize && data.rank() > 2 &&
      !isStatic(spatialShape(data.shape, AxisOrder::ChannelsFirst))) {
    return decline("Its padding depends on the size of its input, which is {}.",
                   shapeText(data.shape));
  }
  return noMatch();
}

Result<ConvolutionParts> convolutionPartsOf(const Graph& graph, const Node& node,
                                            const OnnxOp& op) {
  const Shape& data = graph.shape(node.input(0));
  const Shape& weights = graph.shape(node.input(1));
  if (data.size() < 3 || weights.size() != data.size()) {
    return fail("The input is {} and the weights are {}; both need the same rank, at least 3.",
                shapeText(data), shapeText(weights));
  }
  ConvolutionParts parts;
  parts.window = TRY(windowAttributesOf(op, spatialShape(weights, AxisOrder::ChannelsFirst)));
  parts.autoPad = TRY(autoPadOf(op));
  parts.groups = op.getInt("group", 1);
  parts.spatialInput = spatialShape(data, AxisOrder::ChannelsFirst);
  if (parts.groups < 1 || weights[0] % parts.groups != 0) {
    return fail("Weights of {} do not divide into {} groups.", shapeText(weights), parts.groups);
  }
  return parts;
}

}  // namespace lowerdeck
