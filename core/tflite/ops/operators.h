#pragma once

// Every operator that has a struct, and the table that lists them.

#include <array>
#include "core/tflite/ops/arg_extreme.h"
#include "core/tflite/ops/batch_matmul.h"
#include "core/tflite/ops/binary.h"
#include "core/tflite/ops/block_move.h"
#include "core/tflite/ops/cast.h"
#include "core/tflite/ops/concatenation.h"
#include "core/tflite/ops/conv_2d.h"
#include "core/tflite/ops/conv_3d.h"
#include "core/tflite/ops/cumsum.h"
#include "core/tflite/ops/densify.h"
#include "core/tflite/ops/depthwise_conv_2d.h"
#include "core/tflite/ops/fully_connected.h"
#include "core/tflite/ops/gather.h"
#include "core/tflite/ops/gelu.h"
#include "core/tflite/ops/leaky_relu.h"
#include "core/tflite/ops/lstm.h"
#include "core/tflite/ops/operator_table.h"
#include "core/tflite/ops/pack.h"
#include "core/tflite/ops/pad.h"
#include "core/tflite/ops/pool_2d.h"
#include "core/tflite/ops/quantize.h"
#include "core/tflite/ops/reduce.h"
#include "core/tflite/ops/repeat.h"
#include "core/tflite/ops/reshape.h"
#include "core/tflite/ops/resize.h"
#include "core/tflite/ops/scatter_nd.h"
#include "core/tflite/ops/select.h"
#include "core/tflite/ops/shape_of.h"
#include "core/tflite/ops/slice.h"
#include "core/tflite/ops/softmax.h"
#include "core/tflite/ops/split.h"
#include "core/tflite/ops/squeeze.h"
#include "core/tflite/ops/strided_slice.h"
#include "core/tflite/ops/top_k.h"
#include "core/tflite/ops/transpose.h"
#include "core/tflite/ops/transpose_conv.h"
#include "core/tflite/ops/unary.h"

namespace lowerdeck::tfl {

// clang-format off
inline constexpr auto kOperatorRows = std::to_array<OperatorRow>({
    {Builtin::ABS, kStruct<Unary>, OpKind::Abs, ScaleRule::Own, {2, 3}, {kReal | kInt32}, {kReal}},
    {Builtin::ADD, kStruct<Binary>, OpKind::Add, ScaleRule::Own, {2, 3},
     {kAllReal | kIndex, 6}, {kAllReal | kInt32, 6}},
    {Builtin::ARG_MAX, kStruct<ArgExtreme>, OpKind::ArgExtreme, ScaleRule::None, {2, 1},
     {kReal | kInt32 | kInt8 | kUInt8}, {kReal | kInt8, 6}},
    {Builtin::ARG_MIN, kStruct<ArgExtreme>, OpKind::ArgExtreme, ScaleRule::None, {2, 1},
     {kReal | kInt32 | kInt8 | kUInt8}, {kReal | kInt8, 6}},
    {Builtin::ATAN2, kStruct<Binary>, OpKind::Other, ScaleRule::Own, {2, 1}, {kFloat}, {}},
    {Builtin::AVERAGE_POOL_2D, kStruct<Pool2D>, OpKind::AveragePool, ScaleRule::Follows, {2, 3},
     {kAllReal}, {kAllReal}},
    {Builtin::BATCH_MATMUL, kStruct<BatchMatMul>, OpKind::MatMul, ScaleRule::Own, {2, 3},
     {kAllReal, 5}, {kAllReal, 5}},
    {Builtin::BROADCAST_TO, kStruct<BroadcastTo>, OpKind::Broadcast, ScaleRule::Follows, {3, 3},
     {kMovable | kInt16Codes, 8}, {kMovable | kInt16Codes, 5}},
    {Builtin::CAST, kStruct<Cast>, OpKind::Cast, ScaleRule::Own, {3, 1},
     {(kMovable & ~kInt8Codes) | kOtherNumbers}, {kFloat | kInt32 | kInt16 | kInt8 | kBool, 6}},
    {Builtin::CEIL, kStruct<Unary>, OpKind::Other, ScaleRule::Own, {2, 1}, {kFloat}, {kFloat, 6}},
    {Builtin::CONCATENATION, kStruct<Concatenation>, OpKind::Concat, ScaleRule::Joins, {2, 3},
     {(kMovable & ~kUInt8) | kInt16Codes, 6}, {(kMovable & ~kUInt8) | kInt16Codes, 6}},
    {Builtin::CONV_2D, kStruct<Conv2D>, OpKind::Conv, ScaleRule::Own, {3, 4},
     {kAllReal}, {kAllReal}},
    {Builtin::CONV_3D, kStruct<Conv3D>, OpKind::Conv3D, ScaleRule::Own, {2, 1}, {kFloat}, {}},
    {Builtin::COS, kStruct<Unary>, OpKind::Other, ScaleRule::Own, {2, 1}, {kFloat}, {kFloat}},
    {Builtin::CUMSUM, kStruct<Cumsum>, OpKind::Other, ScaleRule::Own, {2, 1},
     {kFloat | kIndex}, {kFloat, 6}},
    {Builtin::DENSIFY, kStruct<Densify>, OpKind::Densify, ScaleRule::Own, {1, 1},
     {kReal | kOtherNumbers}, {}},
    {Builtin::DEPTH_TO_SPACE, kStruct<BlockMove>, OpKind::DepthToSpace, ScaleRule::Follows, {2, 1},
     {kReal | kIndex | kInt8 | kUInt8}, {kReal | kInt8}},
    {Builtin::DEPTHWISE_CONV_2D, kStruct<DepthwiseConv2D>, OpKind::DepthwiseConv, ScaleRule::Own, {3, 5},
     {kAllReal}, {kAllReal}},
    {Builtin::DEQUANTIZE, kStruct<Dequantize>, OpKind::Dequantize, ScaleRule::Own, {2, 3},
     {kInt8Codes | kUInt8Codes | kInt16Codes}, {kInt8Codes | kUInt8Codes | kInt16Codes, 6}},
    {Builtin::DIV, kStruct<Binary>, OpKind::Div, ScaleRule::Own, {2, 1},
     {kFloat | kInt32, 5}, {kFloat | kInt32, 5}},
    {Builtin::ELU, kStruct<Unary>, OpKind::Other, ScaleRule::Own, {1, 1}, {kReal}, {kReal, 6}},
    {Builtin::EQUAL, kStruct<Binary>, OpKind::Other, ScaleRule::Own, {2, 1},
     {kReal | kIndex | kBool, 4}, {kReal | kIndex | kBool, 4}},
    {Builtin::EXP, kStruct<Unary>, OpKind::Exp, ScaleRule::Own, {2, 2}, {kFloat}, {kFloat, 6}},
    {Builtin::EXPAND_DIMS, kStruct<ExpandDims>, OpKind::Other, ScaleRule::Follows, {1, 1},
     {kMovable}, {kReal | kInt8, 6}},
    {Builtin::FLOOR, kStruct<Unary>, OpKind::Other, ScaleRule::Own, {2, 1}, {kFloat}, {kFloat, 6}},
    {Builtin::FLOOR_DIV, kStruct<Binary>, OpKind::FloorDiv, ScaleRule::Own, {2, 1},
     {kFloat | kInt32, 4}, {kFloat, 4}},
    {Builtin::FLOOR_MOD, kStruct<Binary>, OpKind::FloorDiv, ScaleRule::Own, {2, 1},
     {kFloat | kIndex | kInt8 | kInt16, 4}, {kFloat, 4}},
    {Builtin::FULLY_CONNECTED, kStruct<FullyConnected>, OpKind::Dense, ScaleRule::Own, {4, 7},
     {kAllReal}, {kAllReal, 6}},
    {Builtin::GATHER, kStruct<Gather>, OpKind::Gather, ScaleRule::Follows, {2, 4},
     {kMovable | kInt16Codes}, {kReal | kInt8, 6}},
    {Builtin::GATHER_ND, kStruct<GatherNd>, OpKind::Other, ScaleRule::Own, {1, 3},
     {kMovable}, {kReal | kInt8, 5}},
    {Builtin::GELU, kStruct<Gelu>, OpKind::Other, ScaleRule::Own, {2, 1}, {kReal}, {}},
    {Builtin::GREATER, kStruct<Binary>, OpKind::Other, ScaleRule::Own, {2, 1},
     {kReal | kIndex, 4}, {kReal | kIndex, 4}},
    {Builtin::GREATER_EQUAL, kStruct<Binary>, OpKind::Other, ScaleRule::Own, {2, 1},
     {kReal | kIndex, 4}, {kReal | kIndex, 4}},
    {Builtin::HARD_SWISH, kStruct<Unary>, OpKind::HardSwish, ScaleRule::Own, {1, 1},
     {kReal}, {kReal, 6}},
    {Builtin::LEAKY_RELU, kStruct<LeakyRelu>, OpKind::LeakyRelu, ScaleRule::Own, {1, 2},
     {kAllReal}, {kAllReal, 6}},
    {Builtin::LESS, kStruct<Binary>, OpKind::Other, ScaleRule::Own, {2, 1},
     {kReal | kIndex, 4}, {kReal | kIndex, 4}},
    {Builtin::LESS_EQUAL, kStruct<Binary>, OpKind::Other, ScaleRule::Own, {2, 1},
     {kReal | kIndex, 4}, {kReal | kIndex, 4}},
    {Builtin::LOG, kStruct<Unary>, OpKind::Log, ScaleRule::Own, {2, 1}, {kFloat}, {kFloat}},
    {Builtin::LOG_SOFTMAX, kStruct<Unary>, OpKind::LogSoftmax, ScaleRule::Own, {2, 1},
     {kReal}, {kReal, 6}},
    {Builtin::LOGICAL_AND, kStruct<Binary>, OpKind::Other, ScaleRule::Own, {2, 1},
     {kBool, 4}, {kBool, 4}},
    {Builtin::LOGICAL_NOT, kStruct<Unary>, OpKind::Other, ScaleRule::Own, {2, 1}, {kBool}, {kBool}},
    {Builtin::LOGICAL_OR, kStruct<Binary>, OpKind::Other, ScaleRule::Own, {2, 1},
     {kBool, 4}, {kBool, 4}},
    {Builtin::LOGISTIC, kStruct<Unary>, OpKind::Sigmoid, ScaleRule::Fixed, {2, 3},
     {kAllReal}, {kAllReal, 6}},
    {Builtin::MAX_POOL_2D, kStruct<Pool2D>, OpKind::MaxPool, ScaleRule::Follows, {2, 3},
     {kAllReal}, {kAllReal}},
    {Builtin::MAXIMUM, kStruct<Binary>, OpKind::Maximum, ScaleRule::Joins, {2, 4},
     {kAllReal | kIndex | kNarrow, 5}, {kAllReal | kIndex | kInt8 | kInt16, 5}},
    {Builtin::MEAN, kStruct<Reduce>, OpKind::Mean, ScaleRule::Own, {2, 3},
     {kAllReal | kIndex, 6}, {kAllReal, 5}},
    {Builtin::MINIMUM, kStruct<Binary>, OpKind::Minimum, ScaleRule::Joins, {2, 4},
     {kAllReal | kIndex | kNarrow, 5}, {kAllReal | kIndex | kInt8 | kInt16, 5}},
    {Builtin::MIRROR_PAD, kStruct<MirrorPad>, OpKind::MirrorPad, ScaleRule::Follows, {2, 3},
     {kAllReal | kIndex | kNarrow, 5}, {kReal | kInt8, 5}},
    {Builtin::CUSTOM, kStruct<FullyConnected>, OpKind::Dense, ScaleRule::Own, {2, 1}, {}, {}},
    {Builtin::MUL, kStruct<Binary>, OpKind::Mul, ScaleRule::Own, {2, 4},
     {kAllReal | kIndex, 6}, {kAllReal | kInt32, 6}},
    {Builtin::NEG, kStruct<Unary>, OpKind::Neg, ScaleRule::Own, {2, 1},
     {kFloat | kIndex}, {kFloat, 6}},
    {Builtin::NOT_EQUAL, kStruct<Binary>, OpKind::Other, ScaleRule::Own, {2, 1},
     {kReal | kIndex | kBool, 4}, {kReal | kIndex | kBool, 4}},
    {Builtin::PACK, kStruct<Pack>, OpKind::Stack, ScaleRule::Joins, {2, 3},
     {kReal | kIndex}, {kReal | kIndex, 6}},
    {Builtin::PAD, kStruct<Pad>, OpKind::Pad, ScaleRule::Follows, {2, 3},
     {kAllReal | kIndex, 5}, {kAllReal | kInt32, 5}},
    {Builtin::PADV2, kStruct<Pad>, OpKind::PadWithValue, ScaleRule::Joins, {2, 3},
     {kAllReal | kIndex, 5}, {kAllReal | kInt32, 5}},
    {Builtin::POW, kStruct<Binary>, OpKind::Pow, ScaleRule::Own, {2, 1}, {kFloat | kInt32, 4}, {}},
    {Builtin::PRELU, kStruct<Binary>, OpKind::Prelu, ScaleRule::Own, {1, 1},
     {kReal, 4}, {kReal, 4}},
    {Builtin::QUANTIZE, kStruct<Quantize>, OpKind::Quantize, ScaleRule::Own, {1, 1},
     {kAllReal | kUInt8Codes}, {kAllReal | kUInt8Codes, 6}},
    {Builtin::REDUCE_ALL, kStruct<Reduce>, OpKind::Other, ScaleRule::Own, {2, 1},
     {kBool}, {kBool, 5}},
    {Builtin::REDUCE_ANY, kStruct<Reduce>, OpKind::Other, ScaleRule::Own, {2, 1}, {kBool}, {}},
    {Builtin::REDUCE_MAX, kStruct<Reduce>, OpKind::ReduceMax, ScaleRule::Follows, {2, 3},
     {kAllReal | kIndex, 6}, {kReal, 5}},
    {Builtin::REDUCE_MIN, kStruct<Reduce>, OpKind::ReduceMin, ScaleRule::Follows, {2, 3},
     {kAllReal | kIndex, 6}, {kReal, 5}},
    {Builtin::REDUCE_PROD, kStruct<Reduce>, OpKind::Other, ScaleRule::Own, {2, 1},
     {kFloat | kIndex}, {}},
    {Builtin::RELU, kStruct<Unary>, OpKind::Relu, ScaleRule::Own, {2, 3},
     {kAllReal}, {kAllReal, 6}},
    {Builtin::RELU6, kStruct<Unary>, OpKind::Relu6, ScaleRule::Follows, {2, 3},
     {kAllReal}, {kAllReal, 6}},
    {Builtin::RELU_N1_TO_1, kStruct<Unary>, OpKind::Other, ScaleRule::Own, {1, 1}, {kReal}, {}},
    {Builtin::RESHAPE, kStruct<Reshape>, OpKind::Reshape, ScaleRule::Follows, {1, 1},
     {kMovable | kUInt8Codes | kOtherNumbers | kInt16Codes}, {kMovable | kUInt8Codes | kInt16Codes}},
    {Builtin::RESIZE_BILINEAR, kStruct<Resize>, OpKind::ResizeBilinear, ScaleRule::Follows, {2, 4},
     {kAllReal}, {kReal}},
    {Builtin::RESIZE_NEAREST_NEIGHBOR, kStruct<Resize>, OpKind::ResizeNearest, ScaleRule::Follows, {2, 4},
     {kAllReal | kNarrow}, {kAllReal | kInt8 | kInt16}},
    {Builtin::ROUND, kStruct<Unary>, OpKind::Other, ScaleRule::Own, {2, 1}, {kFloat}, {kFloat, 6}},
    {Builtin::RSQRT, kStruct<Unary>, OpKind::Rsqrt, ScaleRule::Own, {2, 3}, {kReal}, {kReal}},
    {Builtin::SCATTER_ND, kStruct<ScatterNd>, OpKind::Other, ScaleRule::Own, {1, 1},
     {kFloat | kIndex | kInt8 | kUInt8 | kBool}, {}},
    {Builtin::SELECT_V2, kStruct<Select>, OpKind::Select, ScaleRule::Own, {1, 1},
     {kMovable, 5}, {kReal | kInt8 | kInt16, 5}},
    {Builtin::UNIDIRECTIONAL_SEQUENCE_LSTM, kStruct<SequenceLstm>, OpKind::Recurrent, ScaleRule::Own, {1, 1},
     {kReal}, {kReal}},
    {Builtin::SHAPE, kStruct<ShapeOf>, OpKind::Other, ScaleRule::None, {1, 1},
     {kMovable}, {kMovable}},
    {Builtin::SIGN, kStruct<Unary>, OpKind::Other, ScaleRule::Own, {2, 1}, {kFloat | kInt32}, {}},
    {Builtin::SIN, kStruct<Unary>, OpKind::Other, ScaleRule::Own, {2, 1}, {kFloat}, {kFloat}},
    {Builtin::SLICE, kStruct<Slice>, OpKind::Slice, ScaleRule::Follows, {2, 4},
     {kMovable, 5}, {kReal | kInt32, 5}},
    {Builtin::SOFTMAX, kStruct<Softmax>, OpKind::Softmax, ScaleRule::Fixed, {2, 3},
     {kAllReal, 6}, {kAllReal, 6}},
    {Builtin::SPACE_TO_DEPTH, kStruct<BlockMove>, OpKind::Other, ScaleRule::Follows, {2, 1},
     {kReal | kIndex | kInt8 | kUInt8}, {kReal | kInt8}},
    {Builtin::SPLIT, kStruct<Split>, OpKind::Split, ScaleRule::Follows, {2, 4},
     {kReal | kInt32}, {kReal | kInt32, 6}},
    {Builtin::SPLIT_V, kStruct<Split>, OpKind::Split, ScaleRule::Follows, {2, 1},
     {kReal | kInt32}, {kReal | kInt32, 6}},
    {Builtin::SQRT, kStruct<Unary>, OpKind::Sqrt, ScaleRule::Own, {2, 1}, {kFloat}, {kFloat}},
    {Builtin::SQUARE, kStruct<Unary>, OpKind::Square, ScaleRule::Own, {2, 1}, {kFloat}, {kFloat}},
    {Builtin::SQUARED_DIFFERENCE, kStruct<Binary>, OpKind::SquaredDifference, ScaleRule::Own, {2, 1},
     {kReal | kInt32, 4}, {kReal | kInt32, 4}},
    {Builtin::SQUEEZE, kStruct<Squeeze>, OpKind::Other, ScaleRule::Follows, {1, 1},
     {kMovable}, {kMovable}},
    {Builtin::STRIDED_SLICE, kStruct<StridedSlice>, OpKind::StridedSlice, ScaleRule::Follows, {2, 1},
     {kMovable | kInt16Codes, 5}, {kAllReal | kInt32 | kInt8 | kInt16 | kBool, 4}},
    {Builtin::SUB, kStruct<Binary>, OpKind::Sub, ScaleRule::Own, {2, 5},
     {kAllReal | kIndex, 6}, {kAllReal, 6}},
    {Builtin::SUM, kStruct<Reduce>, OpKind::Sum, ScaleRule::Own, {2, 1},
     {kAllReal | kIndex, 6}, {kAllReal, 5}},
    {Builtin::TANH, kStruct<Unary>, OpKind::Tanh, ScaleRule::Fixed, {2, 3},
     {kAllReal}, {kAllReal, 6}},
    {Builtin::TILE, kStruct<Tile>, OpKind::Other, ScaleRule::Follows, {3, 1},
     {kMovable & ~kInt16}, {}},
    {Builtin::TOPK_V2, kStruct<TopK>, OpKind::TopK, ScaleRule::Own, {2, 1},
     {kReal | kIndex | kNarrow}, {}},
    {Builtin::TRANSPOSE, kStruct<Transpose>, OpKind::Transpose, ScaleRule::Follows, {2, 5},
     {kMovable | kInt16Codes, 6}, {kAllReal | kInt8 | kInt16, 5}},
    {Builtin::TRANSPOSE_CONV, kStruct<TransposeConv>, OpKind::TransposedConv, ScaleRule::Own, {2, 1},
     {kAllReal}, {kAllReal}},
    {Builtin::UNPACK, kStruct<Unpack>, OpKind::Split, ScaleRule::Follows, {2, 4},
     {kReal | kInt32}, {kReal | kInt32, 6}},
});
// clang-format on

}  // namespace lowerdeck::tfl
