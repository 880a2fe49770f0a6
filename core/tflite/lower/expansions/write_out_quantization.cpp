#include "core/graph/patch_builder.h"
#include "core/ops/onnx/parameters.h"
#include "core/tflite/lower/expansions/rules.h"

namespace lowerdeck {

// QuantizeLinear  =>  Cast(Clip(Round(x / scale) + zero point))
// DequantizeLinear  =>  (Cast(x) - zero point) * scale
// For those whose codes are plain integers to the model: an input or output, say.
Outcome writeOutQuantization(const Graph& graph, const Node& node) {
  const OnnxOp* op = matchOnnx(node);
  const bool quantizes = op && op->type == "QuantizeLinear";
  if (!op || (!quantizes && op->type != "DequantizeLinear") || !node.hasInput(1)) return noMatch();
  const TensorType& codes = graph.type(quantizes ? node.output() : node.input(0));
  const TensorType& real = graph.type(quantizes ? node.input(0) : node.output());
  if (!isInteger(codes.element) || rangeOf(codes.element).max < 127 ||
      real.element != ElementType::Float32) {
    return decline("It converts between {} and {}.", nameOf(real.element), nameOf(codes.element));
  }
  if (op->getInt("block_size", 0) != 0) return decline("It has a scale for each block.");
  if (!codes.ranked || !graph.type(node.input(1)).hasStaticShape()) {
    return decline("Its shapes are not fixed.");
  }

  PatchBuilder patch(graph, node);
  const int64_t count = elementCount(graph.shape(node.input(1)));
  Shape alongAxis(count == 1 ? 0 : codes.rank() - TRY(axisOf(graph, node, 1)), 1);
  if (count != 1) alongAxis[0] = count;
  const ValueId scale = addReshape(patch, node.input(1), alongAxis);
  const ValueId zeroPoint =
      node.hasInput(2)
          ? addReshape(patch, addCast(patch, node.input(2), ElementType::Float32), alongAxis)
          : patch.scalar(0);
  if (quantizes) {
    const IntegerRange range = rangeOf(codes.element);
    const ValueId steps = addOnnx(patch, "Round", {addOnnx(patch, "Div", {node.input(0), scale})});
    const ValueId clamped = addOnnx(
        patch, "Clip",
        {addOnnx(patch, "Add", {steps, zeroPoint}), patch.scalar(static_cast<double>(range.min)),
         patch.scalar(static_cast<double>(range.max))});
    patch.replace(node.output(), addCast(patch, clamped, codes.element));
  } else {
    const ValueId steps =
        addOnnx(patch, "Sub", {addCast(patch, node.input(0), ElementType::Float32), zeroPoint});
    patch.replace(node.output(), addOnnx(patch, "Mul", {steps, scale}));
  }
  return patch.finish(
      Claim::Exact,
      "The {} '{}' is now float arithmetic, since its {} codes are plain numbers to the model.",
      op->type, node.name, nameOf(codes.element));
}

}  // namespace lowerdeck
