#include <cmath>

#include "core/backends/backends.h"
#include "core/graph/patch_builder.h"
#include "core/ops/nn/conv.h"
#include "core/ops/nn/conv_transpose.h"
#include "core/ops/nn/dense.h"
#include "core/ops/onnx/parameters.h"
#include "core/rules/merge_convolutions/quantized/rules.h"
#include "core/tensor/quantize.h"

namespace lowerdeck {
namespace {

// How an operator's integer kernel relates the scales of its inputs and its output.
enum class Kernel {
  None,
  Layer,       // Weights and a bias; any output scale.
  Rescaling,   // Any output scale.
  SameScale,   // The output has the scale of the inputs.
  Probability  // The output has scale 1/256 and zero point -128.
};

Kernel integerKernelOf(const Graph& graph, const Node& node) {
  if (const auto* conv = node.as<nn::Conv>())
    return conv->window.rank() <= 2 ? Kernel::Layer : Kernel::None;
  if (const auto* transposed = node.as<nn::ConvTranspose>()) {
    return transposed->window.rank() <= 2 && transposed->groups == 1 ? Kernel::Layer : Kernel::None;
  }
  if (node.as<nn::Dense>()) return Kernel::Layer;
  const OnnxOp* op = matchOnnx(node);
  if (!op) return Kernel::None;
  if (onlyMovesElements(node)) return Kernel::SameScale;
  if (op->type == "Pad") {
    const Result<PadAmounts> amounts = padAmountsOf(graph, node);
    return amounts && amounts->mode == "constant" && amounts->value == 0 ? Kernel::SameScale
                                                                         : Kernel::None;
  }
  for (const char* type :
       {"Add", "Sub", "Mul", "GlobalAveragePool", "ReduceMean", "Relu", "LeakyRelu", "HardSwish"}) {
    if (op->type == type) return Kernel::Rescaling;
  }
  return op->type == "Sigmoid" || op->type == "Softmax" ? Kernel::Probability : Kernel::None;
}

// The int8 value that a real one is read from, or ValueId::None.
ValueId int8SourceOf(const Graph& graph, ValueId id) {
  if (const Node* dequantize = graph.producer(id, OpKind::Dequantize)) return dequantize->input(0);
  const TensorType& type = graph.type(id);
  return type.element == ElementType::Int8 && type.quant && !type.quant->perChannel()
             ? id
             : ValueId::None;
}

// The QUANTIZE that alone reads the value, or null. It looks past a clamp that quantizing implies.
const Node* quantizeAfter(const Graph& graph, ValueId id) {
  const Node* user = graph.soleUser(id);
  if (!user || user->is(OpKind::Quantize)) return user;
  const Node* next = graph.soleUser(user->output());
  if ((!matchOnnx(user, "Relu") && !matchOnnx(user, "Clip")) || !next ||
      !next->is(OpKind::Quantize)) {
    return nullptr;
  }
  const Result<ClampRange> range = clampRangeOf(graph, *user);
  if (!range) return nullptr;
  const Tensor bounds = quantize(Tensor::list<float>({range->low, range->high}), ElementType::Int8,
                                 *graph.type(next->output()).quant);
  return bounds.toInts() == Ints{-128, 127} ? next : nullptr;
}

Result<void> checkWeights(const Graph& graph, const Node& layer) {
  const TensorType& weights = graph.type(layer.input(1));
  if (!graph.constant(layer.input(1)) || weights.element != ElementType::Int8) {
    return fail("Its weights are not constant 8-bit codes, so it stays float.");
  }
  if (areAsymmetric(weights)) {
    return fail(
        "Its weights have a zero point, which TFLite's int8 kernels lack, so it stays float.");
  }
  if (weights.quant->inBlocks() || (weights.quant->perChannel() && weights.quant->axis != 0)) {
    return fail("Its weights' scales are not along the output channels, so it stays float.");
  }
  if (layer.hasInput(2) && !graph.constant(layer.input(2))) {
    return fail("Its bias is computed at run time, so it stays float.");
  }
  return {};
}

// The kernels add the bias to a sum whose scale is input scale * weight scale. Gives the bias in
// that scale, and whether that took rounding.
Result<std::pair<ValueId, bool>> biasInScale(const Graph& graph, PatchBuilder& patch,
                                             const ValueIds& inputs) {
  QuantParams quant = *graph.type(inputs[1]).quant;
  for (float& scale : quant.scales) scale *= graph.type(inputs[0]).quant->scale();
  const Value& bias = graph.value(inputs[2]);
  bool hasScale = bias.type.element == ElementType::Int32;
  for (int64_t c = 0; hasScale && c < bias.constant.size(); ++c) {
    hasScale = bias.type.quant->zeroPoint(c) == 0 &&
               std::abs(bias.type.quant->scale(c) / quant.scale(c) - 1) < 1e-6;
  }
  const Tensor codes =
      hasScale ? bias.constant.load()
               : quantize(realValues(bias.constant.load(), bias.type), ElementType::Int32, quant);
  const IntegerRange range = rangeOf(ElementType::Int32);
  if (!hasScale && std::ranges::any_of(codes.toInts(), [&](int64_t c) {
        return c == range.min || c == range.max;
      })) {
    return fail("Its bias does not fit 32 bits at the given scales, so it stays float.");
  }
  const ValueId id = patch.constant(codes, "bias");
  patch.setQuantization(id, ElementType::Int32, quant);
  return std::pair{id, !hasScale};
}

}  // namespace

// DEQUANTIZE -> operator -> QUANTIZE  =>  the operator on int8 codes
Outcome workOnCodes(const Graph& graph, const Node& node) {
  if (!node.hasInput(0) || node.output() == ValueId::None || node.is(OpKind::Quantize) ||
      graph.type(node.output()).element != ElementType::Float32 ||
      int8SourceOf(graph, node.input(0)) == ValueId::None) {
    return noMatch();
  }
  std::vector<const Node*> ends;
  for (const ValueId output : node.outputs) ends.push_back(quantizeAfter(graph, output));
  if (std::ranges::count(ends, nullptr) > 0) return noMatch();
  const TensorType& result = graph.type(ends[0]->output());
  const QuantParams& quant = *result.quant;

  const Kernel kernel = integerKernelOf(graph, node);
  const auto differs = [&](const Node* end) { return graph.type(end->output()).quant != quant; };
  if (kernel == Kernel::None || std::ranges::any_of(ends, differs)) {
    return decline("No int8 kernel computes exactly this, so it stays float.");
  }
  if (kernel == Kernel::Probability && quant != QuantParams{{1.0F / 256}, {-128}}) {
    return decline("Its int8 kernel gives scale 1/256, not the given {:.4g}, so it stays float.",
                   quant.scale());
  }
  if (kernel == Kernel::Layer) TRY(checkWeights(graph, node));

  PatchBuilder patch(graph, node);
  ValueIds inputs = node.inputs;
  const bool readsAll =
      matchOnnx(node, "Concat") || (kernel == Kernel::Rescaling && !matchOnnx(node, "ReduceMean"));
  for (ValueId& input : std::span(inputs).first(readsAll ? inputs.size() : 1)) {
    const ValueId codes = int8SourceOf(graph, input);
    if (codes == ValueId::None)
      return decline("'{}' is not quantized, so it stays float.", graph.value(input).name);
    if (codes != input) patch.relyOn(*graph.producer(input));
    input = codes;
    if (kernel == Kernel::SameScale && graph.type(codes).quant != quant) {
      input = patch.add(backendOf(graph).operatorOf(OpKind::Quantize), {codes});
      patch.setQuantization(input, result.element, quant);
    }
  }
  bool roundsBias = false;
  if (kernel == Kernel::Layer && node.hasInput(2))
    std::tie(inputs[2], roundsBias) = TRY(biasInScale(graph, patch, inputs));

  const ValueIds outputs =
      patch.rewriteMany(node.op, inputs, static_cast<int>(node.outputs.size()));
  for (size_t i = 0; i < outputs.size(); ++i) {
    patch.relyOn(*ends[i]);
    patch.replace(ends[i]->output(), outputs[i]);
  }
  return patch.finish(roundsBias ? Claim::Lossy : Claim::Exact,
                      "'{}' now works on int8 codes, and gives scale {:.4g} and zero point {}{}.",
                      node.name, quant.scale(), quant.zeroPoint(),
                      roundsBias ? "; its bias is rounded to int32" : "");
}

// DEQUANTIZE -> QUANTIZE  =>  one QUANTIZE, or none if the scale stays
Outcome mergeRequantize(const Graph& graph, const Node& node) {
  const Node* first = graph.producer(node.input(0), OpKind::Dequantize);
  if (!node.is(OpKind::Quantize) || !first) return noMatch();
  const ValueId codes = first->input(0);
  const bool isSame = graph.type(codes).quant == graph.type(node.output()).quant;

  PatchBuilder patch(graph, node);
  patch.relyOn(*first);
  patch.replace(node.output(), isSame ? codes : patch.rewrite(node.op, {codes}));
  return patch.finish(Claim::Exact, "'{}' {} the codes of '{}' without going through float.",
                      node.name, isSame ? "is gone: its readers take" : "now rescales",
                      graph.value(codes).name);
}

}  // namespace lowerdeck
