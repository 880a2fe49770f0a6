// What LiteRT's default delegate takes, as of LiteRT 2.4.

#include <algorithm>
#include <set>

#include "core/tflite/accelerators/accelerators.h"
#include "core/tflite/ops/operators.h"

namespace lowerdeck::tfl {
namespace {

constexpr int64_t kMostXnnpackAxes = 6;

const std::set<Builtin>& xnnpackCodeOperators() {
  using enum Builtin;
  static const std::set<Builtin> kOperators{ADD,
                                            BATCH_MATMUL,
                                            CONCATENATION,
                                            CONV_2D,
                                            DEPTHWISE_CONV_2D,
                                            DEPTH_TO_SPACE,
                                            DEQUANTIZE,
                                            ELU,
                                            FULLY_CONNECTED,
                                            LEAKY_RELU,
                                            LOGISTIC,
                                            MAX_POOL_2D,
                                            MEAN,
                                            MUL,
                                            PAD,
                                            QUANTIZE,
                                            REDUCE_MAX,
                                            REDUCE_MIN,
                                            RESHAPE,
                                            RESIZE_BILINEAR,
                                            SLICE,
                                            SPACE_TO_DEPTH,
                                            SPLIT,
                                            STRIDED_SLICE,
                                            SUB,
                                            SUM,
                                            TANH,
                                            TRANSPOSE,
                                            TRANSPOSE_CONV};
  return kOperators;
}

const std::set<Builtin>& xnnpackFloatOperators() {
  using enum Builtin;
  static const std::set<Builtin> kOperators{
      ABS,  AVERAGE_POOL_2D, CEIL,         COS,    DIV,
      EXP,  EXPAND_DIMS,     FLOOR,        GELU,   HARD_SWISH,
      LOG,  MAXIMUM,         MINIMUM,      NEG,    PRELU,
      RELU, RELU6,           RELU_N1_TO_1, ROUND,  RSQRT,
      SIN,  SOFTMAX,         SQRT,         SQUARE, SQUARED_DIFFERENCE,
  };
  return kOperators;
}

Result<void> checkXnnpackTensor(const TensorType& type) {
  const bool isCodes =
      type.quant && (type.element == ElementType::Int8 || type.element == ElementType::UInt8);
  if (!isCodes && type.element != ElementType::Float32)
    return fail("XNNPACK takes only float32 and 8-bit codes, not {}.", nameOf(type.element));
  if (type.rank() > kMostXnnpackAxes)
    return fail("XNNPACK takes at most {} axes.", kMostXnnpackAxes);
  return {};
}

Result<void> checkXnnpackLayer(const Graph& graph, const Node& node, const FilterLayout& layout) {
  const TensorType& weights = graph.type(node.input(FilterLayout::kFilters));
  const bool isDense = node.as<FullyConnected>() != nullptr;
  if (!isKnownAtLoading(graph, node.input(FilterLayout::kFilters)) && (!isDense || weights.quant))
    return fail("XNNPACK needs constant weights.");
  if (weights.element == ElementType::Int4 && (!isDense || weights.shape.back() % 2 != 0))
    return fail("XNNPACK takes int4 weights only in a dense layer with an even number of inputs.");
  if (node.as<DepthwiseConv2D>() && weights.quant && !graph.type(node.input(layout.data)).quant)
    return fail("XNNPACK has no dynamic-range DEPTHWISE_CONV_2D.");
  if (const auto* transposed = node.as<TransposeConv>()) {
    const bool hasGaps =
        weights.shape[1] < transposed->strides[0] || weights.shape[2] < transposed->strides[1];
    if (!graph.constant(node.input(0))) return fail("XNNPACK needs a constant output shape.");
    if (transposed->padding == Padding::Same && hasGaps)
      return fail("With SAME, XNNPACK needs a kernel as large as the stride.");
  } else if (!isDense && !node.hasInput(layout.bias)) {
    return fail("XNNPACK needs a bias.");
  }
  return {};
}

// Whether the kernel can rescale by this factor.
Result<void> checkXnnpackFactor(float factor, float lowest, float limit) {
  if (factor >= lowest && factor < limit) return {};
  return fail("XNNPACK cannot rescale by {:.3g} there.", factor);
}

Result<void> checkXnnpackCodes(const Graph& graph, const Node& node, Builtin builtin) {
  const TensorType& output = graph.type(node.output());
  const TensorType& data = graph.type(node.input(dataInputOf(builtin)));
  if (!data.quant || !output.quant) return {};
  if (data.element != output.element) return fail("XNNPACK does not change the type of codes.");
  const auto scaleAt = [&](size_t index) {
    return graph.type(node.input(index)).quant.value_or(*data.quant).scale();
  };
  const float step = output.quant->scale();
  switch (builtin) {
    case Builtin::ADD:
    case Builtin::SUB:
      TRY(checkXnnpackFactor(scaleAt(0) / step, 0x1p-10F, 256));
      return checkXnnpackFactor(scaleAt(1) / step, 0x1p-10F, 256);
    case Builtin::MUL:
      return checkXnnpackFactor(scaleAt(0) * scaleAt(1) / step, 0x1p-16F, 256);
    case Builtin::LEAKY_RELU:
      TRY(checkXnnpackFactor(std::abs(node.as<LeakyRelu>()->alpha) * scaleAt(0) / step, 0x1p-8F,
                             128));
      [[fallthrough]];
    case Builtin::QUANTIZE:
      return checkXnnpackFactor(scaleAt(0) / step, 0x1p-8F, 128);
    case Builtin::BATCH_MATMUL:
      if (graph.type(node.input(1)).quant.value_or(*data.quant).zeroPoint() == 0) return {};
      return fail("XNNPACK needs a second operand with zero point 0.");
    case Builtin::CONCATENATION:
      if (std::ranges::all_of(node.inputs,
                              [&](ValueId id) { return graph.type(id).quant == output.quant; }))
        return {};
      return fail("XNNPACK joins only codes of one scale.");
    default:
      return {};
  }
}

Result<void> checkXnnpackOptions(const Graph& graph, const Node& node) {
  if (node.as<Concatenation>() && std::ssize(node.inputs) > kMostXnnpackParts)
    return fail("XNNPACK joins at most {} tensors.", kMostXnnpackParts);
  if (node.as<Split>() && node.outputs.size() > 4)
    return fail("XNNPACK splits into at most 4 parts.");
  if (const auto* softmax = node.as<Softmax>(); softmax && softmax->beta != 1)
    return fail("XNNPACK needs a beta of 1.");
  if (const auto* pool = node.as<Pool2D>()) {
    const bool skips =
        pool->builtin == Builtin::MAX_POOL_2D
            ? pool->strides[0] > pool->kernel[0] || pool->strides[1] > pool->kernel[1]
            : pool->kernel == Ints{1, 1} && pool->strides != pool->kernel;
    if (skips) return fail("XNNPACK needs a window as large as the stride.");
  }
  if (const auto* slice = node.as<StridedSlice>()) {
    const Ints steps = TRY(intsOf(graph.value(node.input(3))));
    if (steps != Ints(steps.size(), 1)) return fail("XNNPACK has no slice with a step.");
    if (slice->shrinkAxisMask != 0) return fail("XNNPACK has no slice that drops an axis.");
  }
  return {};
}

}  // namespace

bool isKnownAtLoading(const Graph& graph, ValueId id) {
  const Node* producer = graph.producer(id);
  return producer ? producer->isOneOf({OpKind::Dequantize, OpKind::Densify}) &&
                        isKnownAtLoading(graph, producer->input(0))
                  : static_cast<bool>(graph.constant(id));
}

Result<void> checkOnXnnpack(const Graph& graph, const Node& node) {
  const Builtin builtin = builtinOf(node.op).value_or(Builtin::CUSTOM);
  if (node.output() != ValueId::None && isKnownAtLoading(graph, node.output())) return {};
  const bool takesCodes = xnnpackCodeOperators().contains(builtin);
  if (!takesCodes && !xnnpackFloatOperators().contains(builtin))
    return fail("XNNPACK has no {}.", node.op.typeName());
  const ValueId data = node.input(dataInputOf(builtin));
  TRY(checkXnnpackTensor(graph.type(data)));
  TRY(checkXnnpackTensor(graph.type(node.output())));
  if (!takesCodes && graph.type(data).quant)
    return fail("XNNPACK has {} only in float.", nameOf(builtin));
  for (const ValueId id : node.reads()) {
    const ElementType element = graph.type(id).element;
    if ((element == ElementType::Int32 || element == ElementType::Int64) && !graph.constant(id))
      return fail("XNNPACK needs constant sizes and positions.");
  }
  if (const auto layout = node.traits().filters) TRY(checkXnnpackLayer(graph, node, *layout));
  TRY(checkXnnpackOptions(graph, node));
  return checkXnnpackCodes(graph, node, builtin);
}

}  // namespace lowerdeck::tfl
