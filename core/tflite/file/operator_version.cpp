#include "core/tflite/file/operator_version.h"

#include <algorithm>
#include <map>

#include "core/tflite/ops/operator_table.h"
#include "core/tflite/ops/operators.h"

namespace lowerdeck {
namespace {

using tfl::Builtin;

int versionForType(Builtin builtin, ElementType element) {
  using enum Builtin;
  using enum ElementType;
  if (element == Int8) return tfl::rowOf(builtin).versions.int8;
  if (element == Int16) return tfl::rowOf(builtin).versions.int16;
  static const std::map<std::pair<Builtin, ElementType>, int> versions{
      {{ADD, Int64}, 4},       {{SUB, Int64}, 4},      {{MUL, Int64}, 5},
      {{ABS, Int32}, 5},       {{SIGN, Int32}, 2},     {{FLOOR_DIV, Float32}, 2},
      {{GATHER, Bool}, 3},     {{GATHER_ND, Bool}, 5}, {{STRIDED_SLICE, Bool}, 3},
      {{TRANSPOSE, Bool}, 3},  {{CAST, UInt32}, 2},    {{CAST, UInt16}, 4},
      {{CAST, Float16}, 5},    {{CAST, Float64}, 5},   {{DEQUANTIZE, Float16}, 3},
      {{DEQUANTIZE, Int4}, 6}, {{SPLIT, Int32}, 3},    {{RANGE, Int64}, 2},
      {{FILL, Bool}, 2},
  };
  const auto found = versions.find({builtin, element});
  return found == versions.end() ? 1 : found->second;
}

int versionForRank(Builtin builtin, int64_t rank) {
  using enum Builtin;
  if (rank <= 4) return 1;
  switch (builtin) {
    case TRANSPOSE:
      return rank == 5 ? 4 : 6;
    case PAD:
    case PADV2:
    case STRIDED_SLICE:
      return 4;
    case SLICE:
      return 5;
    case SUB:
    case MAXIMUM:
    case MINIMUM:
      return 3;
    case DIV:
      return 2;
    default:
      return 1;
  }
}

// Whether an int8 product is scaled up on its way to the output.
bool hasLargeMultiplier(const Graph& graph, const Node& mul) {
  const auto& first = graph.type(mul.input(0)).quant;
  const auto& second = graph.type(mul.input(1)).quant;
  const auto& output = graph.type(mul.output()).quant;
  return first && second && output && first->scale() * second->scale() / output->scale() >= 1;
}

// Integer weights for float data, int4 weights, and the named bias type of int16 data.
int versionForWeights(Builtin builtin, const Graph& graph, const Node& node) {
  if (!node.hasInput(1) || !graph.type(node.input(1)).quant) return 1;
  const TensorType& weights = graph.type(node.input(1));
  const ElementType data = graph.type(node.input(tfl::dataInputOf(builtin))).element;
  const bool hybrid = data == ElementType::Float32;
  const bool wide = data == ElementType::Int16;
  const bool packed = weights.element == ElementType::Int4;
  const bool perChannel = weights.quant->perChannel();
  switch (builtin) {
    case Builtin::CONV_2D:
      if (wide || packed) return wide ? 8 : 7;
      return hybrid ? (perChannel ? 5 : 2) : 1;
    case Builtin::DEPTHWISE_CONV_2D:
      if (packed) return 7;
      return hybrid ? (perChannel ? 6 : 4) : 1;
    case Builtin::FULLY_CONNECTED:
      if (weights.quant->inBlocks()) return 13;
      if (wide) return packed ? 13 : 11;
      if (hybrid && perChannel) return 12;
      if (packed) return 10;
      return hybrid ? (node.as<tfl::FullyConnected>()->asymmetricInputs ? 9 : 3) : 1;
    case Builtin::TRANSPOSE_CONV:
      return wide ? 5 : 1;
    case Builtin::BATCH_MATMUL:
      return hybrid && node.as<tfl::BatchMatMul>()->asymmetricInputs ? 4 : 1;
    case Builtin::UNIDIRECTIONAL_SEQUENCE_LSTM:
      return hybrid ? (node.as<tfl::SequenceLstm>()->asymmetricInputs ? 3 : 2) : 1;
    default:
      return 1;
  }
}

bool isPerChannel(const TensorType& type) { return type.quant && type.quant->perChannel(); }

int versionForOptions(Builtin builtin, const Graph& graph, const Node& node) {
  switch (builtin) {
    case Builtin::BROADCAST_TO:
      return 2;
    case Builtin::CAST:
      return versionForType(builtin, graph.type(node.output()).element);
    case Builtin::CONV_2D:
      return graph.shape(node.input(0))[3] != graph.shape(node.input(1))[3] ? 6 : 1;
    case Builtin::DEPTHWISE_CONV_2D:
      return node.as<tfl::DepthwiseConv2D>()->dilations != Ints{1, 1} ? 2 : 1;
    case Builtin::DEQUANTIZE:
      return isPerChannel(graph.type(node.input(0))) ? 5 : 1;
    case Builtin::QUANTIZE:
      if (isPerChannel(graph.type(node.output()))) return 3;
      return graph.type(node.output()).element == ElementType::Int16 ? 2 : 1;
    case Builtin::FULLY_CONNECTED:
      if (!node.hasInput(2)) return 6;
      return node.as<tfl::FullyConnected>()->keepNumDims ? 5 : 1;
    case Builtin::MUL:
      return hasLargeMultiplier(graph, node) ? 3 : 1;
    case Builtin::RESIZE_BILINEAR:
      return node.as<tfl::Resize>()->halfPixelCenters ? 3 : 1;
    case Builtin::RESIZE_NEAREST_NEIGHBOR:
      return node.as<tfl::Resize>()->halfPixelCenters || node.as<tfl::Resize>()->alignCorners ? 3
                                                                                              : 1;
    case Builtin::TRANSPOSE_CONV:
      if (node.as<tfl::TransposeConv>()->activation != Activation::None) return 4;
      return node.hasInput(3) ? 3 : 1;
    default:
      return 1;
  }
}

}  // namespace

int operatorVersionOf(Builtin builtin, const Graph& graph, const Node& node) {
  if (builtin == Builtin::CUSTOM) return 1;
  const TensorType& data = graph.type(node.input(tfl::dataInputOf(builtin)));
  return std::max({versionForWeights(builtin, graph, node), versionForType(builtin, data.element),
                   versionForRank(builtin, graph.type(node.output()).rank()),
                   versionForOptions(builtin, graph, node)});
}

}  // namespace lowerdeck
