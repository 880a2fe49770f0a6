#include "core/rules/merge_convolutions/quantized/given_scales.h"
#include "core/ops/onnx/parameters.h"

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
  if (op.getInt("block_size", 0) != 0) return fail("It has a scale for each block.");
  if (real != ElementType::Float32 ||
      (type.element != ElementType::Int8 && type.element != ElementType::UInt8 &&
       type.element != ElementType::Int32)) {
    return fail("It converts between {} and {}, not float32 and 8 bits.", nameOf(real),
                nameOf(type.element));
  }

  QuantParams quant{scales.load().toFloats(),
                    constantInts(graph, node.input(2)).value_or(Ints(scales.size()))};
  if (quant.perChannel()) quant.axis = TRY(axisOf(graph, node, 1));
  if (quant.zeroPoints.size() == 1)
    quant.zeroPoints.resize(quant.scales.size(), quant.zeroPoints[0]);
  if (type.element == ElementType::UInt8) {
    type.element = ElementType::Int8;
    for (int64_t& zeroPoint : quant.zeroPoints) zeroPoint -= 128;
  }
  type.quant = std::move(quant);
  TRY(checkQuantParams(type).context("Its parameters are unusable"));
  return type;
}

}  // namespace lowerdeck
