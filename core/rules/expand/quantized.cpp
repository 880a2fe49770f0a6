#include <algorithm>

#include "core/ops/nn/dense.h"
#include "core/ops/onnx/parameters.h"
#include "core/rules/expand/expansion.h"
#include "core/rules/expand/rules.h"

// Operators on weights that came as codes. Merge convolutions keeps those packed.
namespace lowerdeck::expansion {
namespace {

// Input 1's real numbers. Its scales lie along the columns of a matrix, or the filters.
Expr realWeights(const Call& call, const Expr& scales, size_t zeroPoints) {
  const Expr list = scales.reshape(Shape{kFreeDim});
  Exprs parameters{list};
  if (call.has(zeroPoints)) parameters.push_back(call[zeroPoints].apply("Expand", {list.sizes()}));
  return call[1].apply("DequantizeLinear", parameters,
                       {{"axis", int64_t{call.op.type == "ConvInteger" ? 0 : -1}}});
}

Expr productOf(const Call& call, const Expr& x, const Expr& weights) {
  return call.op.type == "ConvInteger" ? x.apply("Conv", {weights}, call.op.attributes)
                                       : x.apply("MatMul", {weights});
}

// In float, whose sums are exact up to 2^24.
Exprs integerProduct(const Call& call) {
  const auto centred = [&](size_t input) {
    const Expr codes = call[input].to(ElementType::Float32);
    if (!call.has(input + 2)) return codes;
    const Expr zero = call[input + 2].to(ElementType::Float32);
    const bool isByRow = zero.rank() == 1 && (input == 0 || call.op.type == "ConvInteger");
    return codes -
           (isByRow ? zero.along(0, input == 0 ? std::min<int64_t>(codes.rank(), 2) : codes.rank())
                    : zero);
  };
  return {productOf(call, centred(0), centred(1)).to(ElementType::Int32)};
}

Exprs dynamicQuantizeMatMul(const Call& call) {
  const Expr product = productOf(call, call[0], realWeights(call, call[2], 3));
  return {call.has(4) ? product + call[4] : product};
}

Exprs matMulIntegerToFloat(const Call& call) {
  Expr x = call[0].to(ElementType::Float32);
  if (call.has(4)) x = x - call[4].to(ElementType::Float32);
  const Expr product = productOf(call, x * call[2], realWeights(call, call[3], 5));
  return {call.has(6) ? product + call[6] : product};
}

// Each byte holds its first code in its lowest bits, and each row starts a new byte.
Tensor unpacked(const Tensor& bytes, int64_t bits, const Shape& shape, ElementType element) {
  Tensor codes(element, shape);
  const std::span<int8_t> centred = codes.mutableData<int8_t>();
  const std::span<const uint8_t> packed = bytes.data<uint8_t>();
  const int64_t rowBytes = (shape[1] * bits + 7) / 8;
  for (int64_t i = 0; i < codes.size(); ++i) {
    const int64_t bit = i % shape[1] * bits;
    const int code = (packed[i / shape[1] * rowBytes + bit / 8] >> bit % 8) & ((1 << bits) - 1);
    centred[i] = static_cast<int8_t>(code - (1 << (bits - 1)));
  }
  return codes;
}

// A dense layer whose weights have a scale for each block of inputs.
Exprs matMulNBits(const Call& call) {
  const int64_t bits = call.op.getInt("bits", 4);
  const int64_t block = call.count("block_size");
  const Shape grid{call.count("N"), (call.count("K") + block - 1) / block};
  const Shape shape{grid[0], grid[1] * block};
  const auto constant = [&](size_t input, bool isPacked, int64_t size) {
    const Constant given = call.graph.constant(call[input]);
    if (!given || given.size() != size ||
        (isPacked ? given.element() != ElementType::UInt8 : !isFloat(given.element())))
      Call::decline("'{}' is not a constant of {} {}.", call.graph.value(call[input]).name, size,
                    isPacked ? "bytes" : "floats");
    return given;
  };
  if ((bits != 2 && bits != 4 && bits != 8) || block % 8 != 0 || call.has(4))
    Call::decline("Only 2, 4 or 8 bits, in blocks without a g_idx, are supported.");
  const Constant bytes = constant(1, true, shape[0] * (shape[1] * bits / 8));
  const ElementType element = bits == 8 ? ElementType::Int8 : ElementType::Int4;

  QuantParams quant{constant(2, false, elementCount(grid)).load().toFloats(),
                    Ints(elementCount(grid)),
                    0,
                    {1, block}};
  if (call.has(3) && isFloat(call[3].element())) {
    quant.offsets = constant(3, false, elementCount(grid)).load().toFloats();
    for (size_t i = 0; i < quant.offsets.size(); ++i)
      quant.offsets[i] = (static_cast<float>(1 << (bits - 1)) - quant.offsets[i]) * quant.scales[i];
  } else if (call.has(3)) {
    quant.zeroPoints = unpacked(constant(3, true, grid[0] * ((grid[1] * bits + 7) / 8)).load(),
                                bits, grid, element)
                           .toInts();
  }
  const ValueId weights = call.patch.constant(
      Constant::derived(element, shape,
                        [=] { return unpacked(bytes.load(), bits, shape, element); }),
      "weight");
  call.patch.setQuantization(weights, element, quant);

  Expr x = call[0].to(ElementType::Float32);
  if (const int64_t missing = shape[1] - call.count("K"); missing > 0)
    x = x.apply("Pad", {x.list(withSize(Ints(2 * x.rank()), 2 * x.rank() - 1, missing))});
  ValueIds inputs{x, weights};
  if (call.has(5)) inputs.push_back(call[5].to(ElementType::Float32));
  return {Expr(call.patch, call.patch.rewrite(nn::Dense{}, inputs)).to(call[0].element())};
}

Exprs asStandard(const Call& call) {
  return {{call.patch, addOnnx(call.patch, call.op.type, call.node.inputs, call.op.attributes)}};
}

}  // namespace

Expansions quantizedExpansions() {
  const std::string prefix = "onnx.com.microsoft.";
  // ONNX Runtime may round the inputs of the lossy ones, which their expansions do not.
  return {
      {"onnx.MatMulInteger", {integerProduct}},
      {"onnx.ConvInteger", {integerProduct}},
      {prefix + "DynamicQuantizeMatMul", {dynamicQuantizeMatMul, "", Claim::Lossy}},
      {prefix + "MatMulIntegerToFloat", {matMulIntegerToFloat}},
      {prefix + "MatMulNBits", {matMulNBits, "K N accuracy_level bits block_size", Claim::Lossy}},
      {prefix + "QuantizeLinear", {asStandard, "axis", Claim::Exact}},
      {prefix + "DequantizeLinear", {asStandard, "axis", Claim::Exact}}};
}

}  // namespace lowerdeck::expansion

namespace lowerdeck {

// DynamicQuantizeLinear -> MatMulInteger or ConvInteger -> Cast -> Mul by both scales
//   =>  MatMul or Conv on the unrounded input, with the same codes as its weights
Outcome mergeIntegerProduct(const Graph& graph, const Node& node) {
  const OnnxOp* op = matchOnnx(node);
  if (!op || (op->type != "MatMulInteger" && op->type != "ConvInteger") ||
      !graph.constant(node.input(1)))
    return noMatch();
  const Node* quantize = graph.producer(node.input(0));
  const Node* cast = graph.soleUser(node.output());
  const Node* mul = cast ? graph.soleUser(cast->output()) : nullptr;
  if (!matchOnnx(quantize, "DynamicQuantizeLinear") || node.input(2) != quantize->output(2) ||
      !matchOnnx(cast, "Cast") || !matchOnnx(mul, "Mul") ||
      graph.type(cast->output()).element != ElementType::Float32)
    return noMatch();
  const Node* scales = graph.producer(mul->input(mul->input(0) == cast->output() ? 1 : 0));
  if (!matchOnnx(scales, "Mul") || std::ranges::count(scales->inputs, quantize->output(1)) != 1)
    return noMatch();
  const ValueId own = scales->input(scales->input(0) == quantize->output(1) ? 1 : 0);
  const Constant constant = graph.constant(own);
  const bool isByColumn = op->type == "MatMulInteger" && constant &&
                          constant.shape() == Shape{graph.shape(node.input(1)).back()};
  if (!constant || (constant.size() != 1 && !isByColumn)) return noMatch();

  PatchBuilder patch(graph, node);
  patch.relyOn(*quantize);
  patch.relyOn(*scales);
  const expansion::Call call{patch, graph, node, *op};
  patch.replace(mul->output(), expansion::productOf(call, {patch, quantize->input(0)},
                                                    expansion::realWeights(call, {patch, own}, 3)));
  return patch.finish(Claim::Lossy, "'{}' keeps its {} weights, and no longer rounds its input.",
                      node.name, nameOf(graph.type(node.input(1)).element));
}

}  // namespace lowerdeck
