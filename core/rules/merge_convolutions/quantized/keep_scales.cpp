#include "core/backends/backends.h"
#include "core/base/text.h"
#include "core/graph/patch_builder.h"
#include "core/ops/nn/conv.h"
#include "core/ops/nn/dense.h"
#include "core/ops/onnx/onnx_op.h"
#include "core/rules/merge_convolutions/quantized/given_scales.h"
#include "core/rules/merge_convolutions/quantized/rules.h"
#include "core/run/float/float_engine.h"

namespace lowerdeck {
namespace {

Constant asSigned(const Constant& codes) {
  const bool isNibbles = codes.element() == ElementType::UInt4;
  if (codes.element() != ElementType::UInt8 && !isNibbles) return codes;
  const ElementType element = isNibbles ? ElementType::Int4 : ElementType::Int8;
  return Constant::derived(element, codes.shape(), [=] {
    const Tensor unsignedCodes = codes.load();
    Tensor shifted(element, codes.shape());
    std::ranges::transform(
        unsignedCodes.data<uint8_t>(), shifted.mutableData<int8_t>().begin(),
        [=](uint8_t code) { return static_cast<int8_t>(code - (isNibbles ? 8 : 128)); });
    return shifted;
  });
}

}  // namespace

// Constant codes -> DequantizeLinear  =>  a quantized constant
Outcome keepScalesOfConstant(const Graph& graph, const Node& node) {
  const auto isConstant = [&](ValueId id) { return static_cast<bool>(graph.constant(id)); };
  if (!matchOnnx(node, "DequantizeLinear") || node.inputs.size() < 2 ||
      !std::ranges::all_of(node.reads(), isConstant)) {
    return noMatch();
  }
  PatchBuilder patch(graph, node);
  const Result<TensorType> type = givenTypeOf(graph, node);
  if (!type || graph.isOutput(node.output())) {
    const Graph alone = extractRegion(graph, {&node.id, 1}, node.outputs);
    patch.replace(node.output(), patch.constant(TRY(TRY(floatEngine(alone)).run({}))[0]));
    return patch.finish(Claim::Exact, "'{}' is now a float constant of {}.", node.name,
                        shapeText(graph.shape(node.input(0))));
  }
  const ValueId codes = patch.constant(asSigned(graph.constant(node.input(0))));
  patch.setQuantization(codes, type->element, *type->quant);
  patch.replace(node.output(), codes);
  return patch.finish(Claim::Exact, "'{}' is now an {} constant that keeps its {}.", node.name,
                      nameOf(type->element), countText(std::ssize(type->quant->scales), "scale"));
}

// QuantizeLinear -> DequantizeLinear with the same scale  =>  QUANTIZE -> DEQUANTIZE, on int8
Outcome keepScalesOfActivation(const Graph& graph, const Node& node) {
  const Node* first = graph.producer(node.input(0));
  if (!matchOnnx(node, "DequantizeLinear") || !matchOnnx(first, "QuantizeLinear")) return noMatch();
  const TensorType type = TRY(givenTypeOf(graph, node));
  if (type.quant != TRY(givenTypeOf(graph, *first)).quant) {
    return decline("Its scale or zero point is not that of '{}'.", first->name);
  }
  if (type.quant->perChannel())
    return decline("TFLite has one scale for each activation, not for each channel.");

  PatchBuilder patch(graph, node);
  patch.relyOn(*first);
  ValueId codes = ValueId::None;
  for (const NodeId id : graph.users(first->input(0))) {
    const Node& other = graph.node(id);
    if (!other.is(OpKind::Quantize) || graph.type(other.output()).quant != type.quant) continue;
    patch.relyOn(other);
    codes = other.output();
  }
  if (codes == ValueId::None) {
    codes = patch.add(backendOf(graph).operatorOf(OpKind::Quantize), {first->input(0)});
    patch.setName(codes, graph.value(first->output()).name);
    patch.setQuantization(codes, type.element, *type.quant);
  }
  patch.replace(node.output(),
                patch.rewrite(backendOf(graph).operatorOf(OpKind::Dequantize), {codes}));
  return patch.finish(
      Claim::Exact, "'{}' is now int8 with the given scale {:.4g} and zero point {}.",
      graph.value(first->output()).name, type.quant->scale(), type.quant->zeroPoint());
}

// An operator with a float result that reads quantized constants  =>  it reads float constants
Outcome dequantizeConstants(const Graph& graph, const Node& node) {
  // Packed weights stay so.
  const bool keepsWeights = node.as<nn::Conv>() || node.as<nn::Dense>();
  const auto isQuantizedConstant = [&](ValueId id) {
    return graph.constant(id) && graph.type(id).quant && !(keepsWeights && id == node.input(1));
  };
  const ValueIds reads = node.reads();
  const auto found = std::ranges::find_if(reads, isQuantizedConstant);
  if (found == reads.end() || (node.output() != ValueId::None && graph.type(node.output()).quant &&
                               !node.is(OpKind::Quantize))) {
    return noMatch();
  }

  PatchBuilder patch(graph, node);
  ValueIds inputs = node.inputs;
  ValueIds captures = node.captures;
  for (ValueIds* ids : {&inputs, &captures}) {
    for (ValueId& id : *ids) {
      if (isQuantizedConstant(id)) id = patch.realConstant(id);
    }
  }
  const ValueIds outputs =
      patch.addCopy(node, inputs, captures, Types(node.outputs.size(), TensorType::unranked()));
  for (size_t i = 0; i < outputs.size(); ++i) patch.replace(node.outputs[i], outputs[i]);
  return patch.finish(Claim::Exact, "'{}' computes in float, so '{}' is now a float constant.",
                      node.name, graph.value(*found).name);
}

}  // namespace lowerdeck
