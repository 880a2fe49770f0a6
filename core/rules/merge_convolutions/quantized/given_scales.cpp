#include "core/rules/merge_convolutions/quantized/given_scales.h"
#include "core/ops/onnx/parameters.h"
#include "core/tensor/blocks.h"

namespace lowerdeck {

Result<TensorType> givenTypeOf(const Graph& graph, const Node& node) {
  const OnnxOp& op = *node.as<OnnxOp>();
  const bool quantizes = op.type == "QuantizeLinear";
  TensorType type = graph.type(quantizes ? node.output() : node.input(0));
  const ElementType real = graph.type(quantizes ? node.input(0) : node.output()).element;
  const Constant scales = graph.constant(node.input(1));
  if (!scales || (node.hasInput(2) && !graph.constant(node.input(2)))) {
    return fail("Its scale or zero point is computed at run time.");
  }
  const bool areWeights = !quantizes && graph.constant(node.input(0));
  const int64_t block = op.getInt("block_size", 0);
  if (block != 0 && !areWeights) return fail("It has a scale for each block.");
  const bool areNibbles =
      areWeights && (type.element == ElementType::Int4 || type.element == ElementType::UInt4);
  if (real != ElementType::Float32 ||
      (!areNibbles && type.element != ElementType::Int8 && type.element != ElementType::UInt8 &&
       type.element != ElementType::Int32)) {
    return fail("It converts between {} and {}, not float32 and 8 bits.", nameOf(real),
                nameOf(type.element));
  }

  QuantParams quant{scales.load().toFloats(),
                    constantInts(graph, node.input(2)).value_or(Ints(scales.size()))};
  if (block != 0) {
    const int64_t axis = TRY(axisOf(graph, node, 1));
    quant.block = withSize(Shape(type.rank(), 1), axis, std::min(block, type.shape[axis]));
    if (quant.block[axis] < 1 || type.shape[axis] % quant.block[axis] != 0 ||
        scales.shape() != gridOf(type.shape, quant.block))
      return fail("Its blocks of {} do not divide the axis.", block);
  }
  if (quant.perChannel()) quant.axis = TRY(axisOf(graph, node, 1));
  if (quant.zeroPoints.size() == 1)
    quant.zeroPoints.resize(quant.scales.size(), quant.zeroPoints[0]);
  if (type.element == ElementType::UInt8 || type.element == ElementType::UInt4) {
    type.element = areNibbles ? ElementType::Int4 : ElementType::Int8;
    for (int64_t& zeroPoint : quant.zeroPoints) zeroPoint -= areNibbles ? 8 : 128;
  }
  type.quant = std::move(quant);
  // The scales of blocks are factors in the end, so they may be negative or 0.
  if (block == 0 || type.quant->zeroPoints.size() != type.quant->scales.size())
    TRY(checkQuantParams(type).context("Its parameters are unusable"));
  return type;
}

}  // namespace lowerdeck
