#include "core/ops/tfl/builtin.h"

#include <map>

#include "core/ops/tfl/opaque.h"

namespace lowerdeck::tfl {
namespace {

const std::map<Builtin, std::string>& builtinNames() {
  static const std::map<Builtin, std::string> names{
      {Builtin::Add, "ADD"},
      {Builtin::AveragePool2D, "AVERAGE_POOL_2D"},
      {Builtin::Concatenation, "CONCATENATION"},
      {Builtin::Conv2D, "CONV_2D"},
      {Builtin::DepthwiseConv2D, "DEPTHWISE_CONV_2D"},
      {Builtin::DepthToSpace, "DEPTH_TO_SPACE"},
      {Builtin::Dequantize, "DEQUANTIZE"},
      {Builtin::Floor, "FLOOR"},
      {Builtin::FullyConnected, "FULLY_CONNECTED"},
      {Builtin::Logistic, "LOGISTIC"},
      {Builtin::MaxPool2D, "MAX_POOL_2D"},
      {Builtin::Mul, "MUL"},
      {Builtin::Relu, "RELU"},
      {Builtin::ReluN1To1, "RELU_N1_TO_1"},
      {Builtin::Relu6, "RELU6"},
      {Builtin::Reshape, "RESHAPE"},
      {Builtin::ResizeBilinear, "RESIZE_BILINEAR"},
      {Builtin::Softmax, "SOFTMAX"},
      {Builtin::SpaceToDepth, "SPACE_TO_DEPTH"},
      {Builtin::Tanh, "TANH"},
      {Builtin::MtkFullyConnected, "MTKEXT_FULLY_CONNECTED"},
      {Builtin::Pad, "PAD"},
      {Builtin::Gather, "GATHER"},
      {Builtin::Transpose, "TRANSPOSE"},
      {Builtin::Mean, "MEAN"},
      {Builtin::Sub, "SUB"},
      {Builtin::Div, "DIV"},
      {Builtin::Squeeze, "SQUEEZE"},
      {Builtin::SequenceLstm, "UNIDIRECTIONAL_SEQUENCE_LSTM"},
      {Builtin::StridedSlice, "STRIDED_SLICE"},
      {Builtin::Exp, "EXP"},
      {Builtin::TopKV2, "TOPK_V2"},
      {Builtin::Split, "SPLIT"},
      {Builtin::LogSoftmax, "LOG_SOFTMAX"},
      {Builtin::Cast, "CAST"},
      {Builtin::Prelu, "PRELU"},
      {Builtin::Maximum, "MAXIMUM"},
      {Builtin::ArgMax, "ARG_MAX"},
      {Builtin::Minimum, "MINIMUM"},
      {Builtin::Less, "LESS"},
      {Builtin::Neg, "NEG"},
      {Builtin::PadV2, "PADV2"},
      {Builtin::Greater, "GREATER"},
      {Builtin::GreaterEqual, "GREATER_EQUAL"},
      {Builtin::LessEqual, "LESS_EQUAL"},
      {Builtin::Slice, "SLICE"},
      {Builtin::Sin, "SIN"},
      {Builtin::TransposeConv, "TRANSPOSE_CONV"},
      {Builtin::Tile, "TILE"},
      {Builtin::ExpandDims, "EXPAND_DIMS"},
      {Builtin::Equal, "EQUAL"},
      {Builtin::NotEqual, "NOT_EQUAL"},
      {Builtin::Log, "LOG"},
      {Builtin::Sum, "SUM"},
      {Builtin::Sqrt, "SQRT"},
      {Builtin::Rsqrt, "RSQRT"},
      {Builtin::ShapeOf, "SHAPE"},
      {Builtin::Pow, "POW"},
      {Builtin::ArgMin, "ARG_MIN"},
      {Builtin::ReduceProd, "REDUCE_PROD"},
      {Builtin::ReduceMax, "REDUCE_MAX"},
      {Builtin::Pack, "PACK"},
      {Builtin::LogicalOr, "LOGICAL_OR"},
      {Builtin::LogicalAnd, "LOGICAL_AND"},
      {Builtin::LogicalNot, "LOGICAL_NOT"},
      {Builtin::Unpack, "UNPACK"},
      {Builtin::ReduceMin, "REDUCE_MIN"},
      {Builtin::FloorDiv, "FLOOR_DIV"},
      {Builtin::ReduceAny, "REDUCE_ANY"},
      {Builtin::Square, "SQUARE"},
      {Builtin::FloorMod, "FLOOR_MOD"},
      {Builtin::ResizeNearestNeighbor, "RESIZE_NEAREST_NEIGHBOR"},
      {Builtin::LeakyRelu, "LEAKY_RELU"},
      {Builtin::SquaredDifference, "SQUARED_DIFFERENCE"},
      {Builtin::MirrorPad, "MIRROR_PAD"},
      {Builtin::Abs, "ABS"},
      {Builtin::SplitV, "SPLIT_V"},
      {Builtin::Ceil, "CEIL"},
      {Builtin::GatherNd, "GATHER_ND"},
      {Builtin::Cos, "COS"},
      {Builtin::Elu, "ELU"},
      {Builtin::Quantize, "QUANTIZE"},
      {Builtin::Round, "ROUND"},
      {Builtin::HardSwish, "HARD_SWISH"},
      {Builtin::SelectV2, "SELECT_V2"},
      {Builtin::Densify, "DENSIFY"},
      {Builtin::BatchMatMul, "BATCH_MATMUL"},
      {Builtin::Cumsum, "CUMSUM"},
      {Builtin::BroadcastTo, "BROADCAST_TO"},
      {Builtin::Conv3D, "CONV_3D"},
      {Builtin::ReduceAll, "REDUCE_ALL"},
      {Builtin::Gelu, "GELU"},
      {Builtin::Atan2, "ATAN2"},
      {Builtin::Sign, "SIGN"},
  };
  return names;
}

}  // namespace

std::vector<Builtin> allBuiltins() {
  std::vector<Builtin> all;
  for (const auto& [builtin, name] : builtinNames()) all.push_back(builtin);
  return all;
}

std::string nameOf(Builtin builtin) { return builtinNames().at(builtin); }

std::string opName(Builtin builtin) { return "tfl." + nameOf(builtin); }

std::optional<Builtin> builtinOf(const Op& op) {
  static const auto byOpName = [] {
    std::map<std::string, Builtin> index;
    for (const Builtin builtin : allBuiltins()) index[opName(builtin)] = builtin;
    return index;
  }();
  const auto found = byOpName.find(op.name());
  if (found == byOpName.end() || op.as<Opaque>()) return std::nullopt;
  return found->second;
}

bool isOneOf(const Node& node, std::initializer_list<Builtin> builtins) {
  const std::optional<Builtin> builtin = builtinOf(node.op);
  return builtin && std::ranges::count(builtins, *builtin) > 0;
}

size_t dataInputOf(Builtin builtin) {
  if (builtin == Builtin::TransposeConv) return 2;
  return builtin == Builtin::SelectV2 || builtin == Builtin::Split ? 1 : 0;
}

}  // namespace lowerdeck::tfl
