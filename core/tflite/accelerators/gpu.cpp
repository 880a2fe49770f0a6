// What LiteRT's GPU delegate takes, by its source as of LiteRT 2.4.

#include <algorithm>
#include <map>

#include "core/tflite/accelerators/accelerators.h"
#include "core/tflite/file/operator_version.h"
#include "core/tflite/ops/operators.h"

namespace lowerdeck::tfl {
namespace {

// The last version of each operator that it has.
const std::map<Builtin, int>& gpuVersions() {
  using enum Builtin;
  static constexpr int kAny = 99;
  static const std::map<Builtin, int> kVersions = [] {
    const std::map<int, std::vector<Builtin>> byVersion{
        {1, {CUMSUM, DENSIFY, GATHER, PRELU, RESHAPE, SELECT, SELECT_V2}},
        {2,
         {ABS,
          ADD,
          AVERAGE_POOL_2D,
          CONCATENATION,
          COS,
          DIV,
          ELU,
          EQUAL,
          EXP,
          FLOOR,
          FLOOR_DIV,
          FLOOR_MOD,
          GELU,
          GREATER,
          GREATER_EQUAL,
          LEAKY_RELU,
          LESS,
          LESS_EQUAL,
          LOG,
          LOGICAL_AND,
          LOGISTIC,
          MAXIMUM,
          MAX_POOL_2D,
          MINIMUM,
          MIRROR_PAD,
          NEG,
          NOT_EQUAL,
          PAD,
          PADV2,
          POW,
          QUANTIZE,
          RELU,
          RELU6,
          RELU_N1_TO_1,
          RSQRT,
          SIGN,
          SIN,
          SLICE,
          SOFTMAX,
          SPACE_TO_DEPTH,
          SQRT,
          SQUARE,
          SQUARED_DIFFERENCE,
          SUB,
          TANH}},
        {3, {DEQUANTIZE, MUL, RESIZE_BILINEAR, RESIZE_NEAREST_NEIGHBOR, TRANSPOSE_CONV}},
        {4, {STRIDED_SLICE, TRANSPOSE}},
        {6, {CONV_2D, DEPTHWISE_CONV_2D}},
        {9, {FULLY_CONNECTED}},
        {kAny,
         {BATCH_MATMUL, CAST, DEPTH_TO_SPACE, HARD_SWISH, MEAN, PACK, REDUCE_MAX, REDUCE_MIN,
          REDUCE_PROD, SPLIT, SPLIT_V, SUM, TILE}},
    };
    std::map<Builtin, int> versions;
    for (const auto& [version, operators] : byVersion) {
      for (const Builtin builtin : operators) versions[builtin] = version;
    }
    return versions;
  }();
  return kVersions;
}

bool comparesNumbers(const Node& node) {
  using enum Builtin;
  return isOneOf(node, {EQUAL, GREATER, GREATER_EQUAL, LESS, LESS_EQUAL, NOT_EQUAL});
}

Result<void> checkGpuTensor(const Graph& graph, const Node& node, ValueId id) {
  using enum Builtin;
  const TensorType& type = graph.type(id);
  if (type.rank() > kMostGpuAxes) return fail("The GPU takes at most {} axes.", kMostGpuAxes);
  if (!type.hasStaticShape()) return fail("The GPU needs fixed sizes.");
  const bool isRead = graph.producer(id) != &node;
  const bool isReal =
      type.element == ElementType::Float32 || (type.quant && sizeOf(type.element) == 1);
  const bool isIndex = type.element == ElementType::Int32 &&
                       (isOneOf(node, {CAST}) || (isOneOf(node, {GATHER}) && id == node.input(1)));
  const bool isMask = type.element == ElementType::Bool &&
                      (isOneOf(node, {CAST, LOGICAL_AND}) ||
                       (isRead ? isOneOf(node, {SELECT, SELECT_V2}) : comparesNumbers(node)));
  if (graph.constant(id) || isReal || isIndex || isMask) return {};
  return fail("The GPU has no {} there.", nameOf(type.element));
}

Result<void> checkGpuBroadcast(const Shape& first, const Shape& second) {
  const auto [shorter, longer] = std::minmax(
      first, second, [](const Shape& a, const Shape& b) { return a.size() < b.size(); });
  const bool fits = shorter.size() <= 1 || shorter.size() == longer.size() ||
                    (longer.size() == 4 &&
                     (shorter.size() == 3 ? longer[0] == 1
                                          : shorter == Shape{longer[0], longer[3]} ||
                                                (shorter == Shape{1, 1} && longer[0] == 1)));
  if (fits) return {};
  return fail("The GPU does not broadcast {} to {}.", shapeText(shorter), shapeText(longer));
}

Result<void> checkGpuMoves(const Graph& graph, const Node& node) {
  using enum Builtin;
  const int64_t rank = graph.type(node.input(0)).rank();
  // It accepts three axes too, but then takes them for others.
  if (isOneOf(node, {STRIDED_SLICE, PAD, PADV2, MIRROR_PAD}) && rank != 4)
    return fail("The GPU needs 4 axes for that.");
  if (isOneOf(node, {SLICE}) && rank < 3) return fail("The GPU needs 3 or 4 axes for that.");
  if (const auto* slice = node.as<StridedSlice>()) {
    if (slice->shrinkAxisMask != 0) return fail("The GPU has no slice that drops an axis.");
    if (std::ranges::min(TRY(intsOf(graph.value(node.input(3))))) < 0)
      return fail("The GPU does not slice backwards.");
  }
  if (const auto* mirror = node.as<MirrorPad>(); mirror && mirror->symmetric)
    return fail("The GPU does not repeat the edge when it mirrors.");
  if (node.as<Gather>()) {
    const TensorType& indices = graph.type(node.input(1));
    if (indices.rank() != 1 || indices.element != ElementType::Int32 ||
        graph.constant(node.input(0)))
      return fail("The GPU gathers only from a computed tensor, by a list of int32.");
  }
  return {};
}

Result<void> checkGpuArithmetic(const Graph& graph, const Node& node) {
  using enum Builtin;
  const auto isComputed = [&](ValueId id) { return !isKnownAtLoading(graph, id); };
  if (!isOneOf(node, {DEQUANTIZE, DENSIFY}) && std::ranges::none_of(node.reads(), isComputed))
    return fail("The GPU needs an input that is computed.");
  if (isOneOf(node, {ADD, MUL}))
    return checkGpuBroadcast(graph.shape(node.input(0)), graph.shape(node.input(1)));
  if (const auto* softmax = node.as<Softmax>(); softmax && softmax->beta != 1)
    return fail("The GPU needs a beta of 1.");
  if (const auto* product = node.as<BatchMatMul>()) {
    if (product->adjointX || product->adjointY || !isComputed(node.input(0)) ||
        (!isComputed(node.input(1)) && graph.type(node.input(1)).rank() != 2))
      return fail("The GPU multiplies only two computed tensors, or one by a constant matrix.");
  }
  if (comparesNumbers(node)) {
    const Node* reader = graph.soleUser(node.output());
    if (!reader || !isOneOf(*reader, {CAST, SELECT, SELECT_V2}) ||
        graph.type(reader->output()).element != ElementType::Float32)
      return fail("The GPU compares only for one CAST or SELECT that gives floats.");
  }
  if (isOneOf(node, {SELECT, SELECT_V2})) {
    for (const ValueId id : {node.input(1), node.input(2)}) {
      const Shape& shape = graph.shape(id);
      const bool isOneNumber = shape.empty() || shape == Shape{1};
      if (!isOneNumber &&
          (shape != graph.shape(node.output()) || (!isComputed(id) && shape.size() == 2)))
        return fail("The GPU selects only among whole tensors and single numbers.");
    }
  }
  if (isOneOf(node, {CAST})) {
    const auto [low, high] =
        std::minmax({graph.type(node.input(0)).element, graph.type(node.output()).element});
    if (low != ElementType::Float32 && high != ElementType::Int32)
      return fail("The GPU casts booleans only to and from floats.");
  }
  return {};
}

}  // namespace

Result<void> checkOnGpu(const Graph& graph, const Node& node) {
  const Builtin builtin = builtinOf(node.op).value_or(Builtin::CUSTOM);
  const auto newest = gpuVersions().find(builtin);
  if (newest == gpuVersions().end()) return fail("The GPU has no {}.", node.op.typeName());
  for (const ValueId id : node.reads()) TRY(checkGpuTensor(graph, node, id));
  for (const ValueId id : node.outputs) TRY(checkGpuTensor(graph, node, id));
  if (const int version = operatorVersionOf(builtin, graph, node); version > newest->second) {
    return fail("The GPU has {} up to version {}, and this one needs {}.", nameOf(builtin),
                newest->second, version);
  }
  TRY(checkGpuMoves(graph, node));
  return checkGpuArithmetic(graph, node);
}

}  // namespace lowerdeck::tfl
