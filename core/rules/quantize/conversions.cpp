#include "core/rules/quantize/conversions.h"

#include "core/backends/backends.h"
#include "core/graph/patch_builder.h"
#include "core/quant/scale_rules.h"

namespace lowerdeck {
namespace {

// The same numbers in codes that are 128 higher. Nothing unless the port has int8 codes.
std::optional<TensorType> unsignedTypeOf(const Graph& graph, const Port& port) {
  TensorType type = graph.type(port.value);
  if (type.element != ElementType::Int8 || !type.quant || port.variable) return std::nullopt;
  type.element = ElementType::UInt8;
  for (int64_t& zeroPoint : type.quant->zeroPoints) zeroPoint += 128;
  return type;
}

// Of the QUANTIZE nodes that read the value, the one that clips it least; or null.
const Node* widestQuantizeOf(const Graph& graph, ValueId id) {
  const auto widthOf = [&](const Node& node) {
    const TensorType& type = graph.type(node.output());
    const IntegerRange codes = rangeOf(type.element);
    return type.quant->scale() * static_cast<float>(codes.max - codes.min);
  };
  const Node* widest = nullptr;
  for (const NodeId user : graph.users(id)) {
    const Node& node = graph.node(user);
    if (!node.is(OpKind::Quantize) || !graph.type(node.output()).quant) continue;
    if (!widest || widthOf(node) > widthOf(*widest)) widest = &node;
  }
  return widest;
}

}  // namespace

// DEQUANTIZE -> QUANTIZE  =>  nothing if the scales agree, and else a QUANTIZE of the codes
Outcome skipFloatDetour(const Graph& graph, const Node& quantize) {
  if (!quantize.is(OpKind::Quantize)) return noMatch();
  const ValueId codes = codesBehind(graph, quantize.input(0));
  const TensorType& result = graph.type(quantize.output());
  if (codes == ValueId::None || !holdsActivationCodes(result)) return noMatch();

  PatchBuilder patch(graph, quantize);
  patch.relyOn(*graph.producer(quantize.input(0)));
  if (graph.type(codes) == result) {
    patch.replace(quantize.output(), codes);
    return patch.finish(Claim::Exact, "'{}' gave back the codes of '{}', so it is removed.",
                        quantize.name, graph.value(codes).name);
  }
  const ValueId rescaled = patch.rewrite(backendOf(graph).operatorOf(OpKind::Quantize), {codes});
  patch.setQuantizationLike(rescaled, quantize.output());
  patch.replace(quantize.output(), rescaled);
  return patch.finish(Claim::Lossy, "'{}' now goes from scale {:.4g} to {:.4g} without floats.",
                      quantize.name, graph.type(codes).quant->scale(), result.quant->scale());
}

// float input -> QUANTIZE  =>  quantized input, with a DEQUANTIZE for its other readers
Outcome takeCodesAtInput(const Graph& graph, size_t input) {
  const Port& port = graph.inputs()[input];
  if (graph.type(port.value).element != ElementType::Float32) return noMatch();
  const Node* quantize = widestQuantizeOf(graph, port.value);
  if (!quantize) return decline("Input '{}' stays float: no integer operator reads it.", port.name);

  const TensorType& type = graph.type(quantize->output());
  PatchBuilder patch(graph, port);
  const ValueId codes = patch.changeInput(input, type);
  patch.replace(quantize->output(), codes);
  if (graph.useCount(port.value) > 1) {
    patch.replace(port.value, patch.add(backendOf(graph).operatorOf(OpKind::Dequantize), {codes}));
  }
  return patch.finish(Claim::Lossy, "Input '{}' now takes {} with scale {:.4g} and zero point {}.",
                      port.name, nameOf(type.element), type.quant->scale(),
                      type.quant->zeroPoint());
}

// DEQUANTIZE -> float output  =>  quantized output
Outcome giveCodesAtOutput(const Graph& graph, size_t output) {
  const Port& port = graph.outputs()[output];
  if (graph.type(port.value).element != ElementType::Float32) return noMatch();
  const Node* dequantize = graph.producer(port.value, OpKind::Dequantize);
  if (!dequantize || !graph.type(dequantize->input(0)).quant) {
    return decline("Output '{}' stays float: no integer operator gives it.", port.name);
  }

  const TensorType& type = graph.type(dequantize->input(0));
  PatchBuilder patch(graph, port);
  patch.relyOn(*dequantize);
  patch.changeOutput(output, dequantize->input(0));
  return patch.finish(Claim::Exact, "Output '{}' now gives {} with scale {:.4g} and zero point {}.",
                      port.name, nameOf(type.element), type.quant->scale(),
                      type.quant->zeroPoint());
}

// float output  =>  QUANTIZE to the type of the input that it is fed back to
Outcome giveCodesOfInput(const Graph& graph, size_t output, const std::string& input) {
  const Port& port = graph.outputs()[output];
  const auto fed = std::ranges::find(graph.inputs(), input, &Port::name);
  if (graph.type(port.value).element != ElementType::Float32 || fed == graph.inputs().end())
    return noMatch();
  if (!graph.type(fed->value).quant)
    return decline("Output '{}' stays float, as input '{}' does.", port.name, input);

  PatchBuilder patch(graph, port);
  const ValueId codes = patch.add(backendOf(graph).operatorOf(OpKind::Quantize), {port.value});
  patch.setQuantizationLike(codes, fed->value);
  patch.changeOutput(output, codes);
  return patch.finish(Claim::Lossy, "Output '{}' now gives the codes that input '{}' takes.",
                      port.name, input);
}

// int8 input  =>  uint8 input -> QUANTIZE
Outcome takeUnsigned(const Graph& graph, size_t input) {
  const Port& port = graph.inputs()[input];
  const std::optional<TensorType> type = unsignedTypeOf(graph, port);
  if (!type) return noMatch();
  PatchBuilder patch(graph, port);
  const ValueId codes =
      patch.add(backendOf(graph).operatorOf(OpKind::Quantize), {patch.changeInput(input, *type)});
  patch.setQuantizationLike(codes, port.value);
  patch.replace(port.value, codes);
  return patch.finish(Claim::Exact, "Input '{}' now takes uint8, with zero point {}.", port.name,
                      type->quant->zeroPoint());
}

// int8 output  =>  QUANTIZE -> uint8 output
Outcome giveUnsigned(const Graph& graph, size_t output) {
  const Port& port = graph.outputs()[output];
  const std::optional<TensorType> type = unsignedTypeOf(graph, port);
  if (!type) return noMatch();
  PatchBuilder patch(graph, port);
  const ValueId codes = patch.add(backendOf(graph).operatorOf(OpKind::Quantize), {port.value});
  patch.setQuantization(codes, type->element, *type->quant);
  patch.setDerivation(codes, {port.value});
  patch.changeOutput(output, codes);
  return patch.finish(Claim::Exact, "Output '{}' now gives uint8, with zero point {}.", port.name,
                      type->quant->zeroPoint());
}

}  // namespace lowerdeck
