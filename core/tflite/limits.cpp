#include "core/tflite/limits.h"

#include <algorithm>

#include "core/tflite/engine/registry.h"
#include "core/tflite/ops/support.h"

namespace lowerdeck::tfl {
namespace {

// TFLite Micro's int8 SOFTMAX aborts once a row's exponentials add up to this.
constexpr int64_t kMicroSoftmaxLimit = 512;
// More int16 codes than this can overflow the int32 sum of MEAN, SUM and AVERAGE_POOL_2D.
constexpr int64_t kMostInt16Terms = 65536;

// XNNPACK, which is LiteRT's default, does not load a layer that rescales by this much.
Result<void> checkRescaling(const Graph& graph, const Node& layer) {
  constexpr float kLimit = 256;
  const std::optional<FilterLayout> layout = layer.traits().filters;
  if (!layout || graph.type(layer.output()).element != ElementType::Int8) return {};
  const auto& data = graph.type(layer.input(layout->data)).quant;
  const auto& weights = graph.type(layer.input(layout->kFilters)).quant;
  const auto& output = graph.type(layer.output()).quant;
  if (!data || !weights || !output) return {};
  const float factor = data->scale() * std::ranges::max(weights->scales) / output->scale();
  if (factor < kLimit) return {};
  return fail(
      "Its input's scale times that of its weights is {:.4g} times that of its output; "
      "LiteRT needs less than {}.",
      factor, kLimit);
}

Result<void> checkDynamicKernel(const Graph& graph, const Node& node) {
  const bool isGrouped = node.is(OpKind::Conv) && !unified({graph.shape(node.input(0)).back()},
                                                           {graph.shape(node.input(1)).back()});
  if (node.traits().filters && !node.is(OpKind::TransposedConv) && !isGrouped) return {};
  return fail("dynamic range does not cover {}{}.", isGrouped ? "grouped " : "",
              node.op.typeName());
}

Result<void> checkSizes(Target target, const Graph& graph, const Node& node, ElementType element) {
  const TensorType& input = graph.type(node.input(0));
  if (node.is(OpKind::Softmax) && element == ElementType::Int8 && target->microcontroller &&
      !target->hasNpu && input.rank() > 0 && input.shape.back() >= kMicroSoftmaxLimit) {
    return fail(
        "TFLite Micro's int8 SOFTMAX aborts when {} of a row's values are nearly equal, and this "
        "row has {}.",
        kMicroSoftmaxLimit, input.shape.back());
  }
  const int64_t terms =
      input.sizeOrZero() / std::max<int64_t>(graph.type(node.output()).sizeOrZero(), 1);
  if (node.isOneOf({OpKind::Mean, OpKind::Sum, OpKind::AveragePool}) &&
      element == ElementType::Int16 && terms > kMostInt16Terms) {
    return fail("the sum of {} int16 codes can overflow 32 bits.", terms);
  }
  return {};
}

}  // namespace

Result<void> checkRuns(Target target, const Graph& graph, const Node& node) {
  Operands outputs;
  for (const ValueId id : node.outputs) outputs.push_back(graph.findValue(id));
  TRY(checkSupport(target, builtinOf(node.op).value(), graph.operands(node), outputs));
  return target == litert() ? checkRescaling(graph, node) : Result<void>();
}

Result<void> checkQuantizable(Target target, const Graph& graph, const Node& node,
                              ElementType activations) {
  if (activations == ElementType::Float32) return checkDynamicKernel(graph, node);
  const Builtin builtin = builtinOf(node.op).value();
  if (builtin == Builtin::UNIDIRECTIONAL_SEQUENCE_LSTM || builtin == Builtin::DENSIFY) {
    return fail("Lowerdeck does not quantize {}.", nameOf(builtin));
  }
  if (!hasKernel(target, builtin, {.element = activations, .quant = QuantParams()})) {
    return fail("{} has no {} kernel for {}.", target->title, nameOf(activations), nameOf(builtin));
  }
  if (builtin == Builtin::BATCH_MATMUL && activations == ElementType::Int16 && target->hasNpu &&
      target != ethosU85())
    return fail("{} multiplies activations only in int8.", target->title);
  if (isSteepCurve(builtin) && !target->hasNpu)
    return fail("{} would lose much in {}.", nameOf(builtin), nameOf(activations));
  if (!device::runsCodes(builtin, activations)) {
    return fail("Lowerdeck has no {} kernel for {} to check the result with.", nameOf(activations),
                nameOf(builtin));
  }
  return checkSizes(target, graph, node, activations);
}

}  // namespace lowerdeck::tfl
