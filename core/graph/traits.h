#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/tensor/shape.h"

// What a lowered operator says about itself, in words that no backend owns. Quantization, measuring
// and advice ask this, and never name a backend's operator.
namespace lowerdeck {

// What it computes. Only the kinds that some analysis tells apart have a name.
enum class OpKind {
  None,  // It is not lowered, or opaque.
  Other,
  Abs,
  Add,
  ArgExtreme,  // The index of the largest or smallest.
  AveragePool,
  Broadcast,
  Cast,
  Concat,
  Conv,
  Conv3D,
  Dense,
  Densify,  // Unpacks sparse weights.
  DepthToSpace,
  DepthwiseConv,
  Dequantize,
  Div,
  Exp,
  FloorDiv,  // Or its remainder.
  Gather,
  HardSwish,
  LayerNorm,
  LeakyRelu,
  Log,
  LogSoftmax,
  MatMul,
  MaxPool,
  Maximum,
  Mean,
  Minimum,
  MirrorPad,
  Mul,
  Neg,
  Pad,
  PadWithValue,
  Pow,
  Prelu,
  Quantize,
  Recurrent,
  ReduceMax,
  ReduceMin,
  Relu,
  Relu6,
  Reshape,
  ResizeBilinear,
  ResizeNearest,
  Round,  // Also up or down.
  Rsqrt,
  Select,
  Shape,
  Sigmoid,
  Slice,
  Softmax,
  Split,  // Also into slices of one.
  Sqrt,
  Square,
  SquaredDifference,
  Stack,
  StridedSlice,
  Sub,
  Sum,
  Suppression,  // Of boxes that overlap better ones.
  Tanh,
  TopK,
  Transpose,
  TransposedConv,
  While,  // Inputs: a condition and what it carries. Its body takes and gives both.
};

// A clamp at the end of an operator. The numbers are TFLite's.
enum class Activation { None = 0, Relu = 1, ReluN1To1 = 2, Relu6 = 3 };

// Where an integer operator's output gets its scale and zero point from.
enum class ScaleRule {
  Own,      // The kernel rescales, so the output's range decides.
  Fixed,    // The kernel prescribes them.
  Follows,  // They are those of its first input.
  Joins,    // All inputs and the output must agree.
  None,     // The output is an index, or float.
};

// Where a convolution or dense layer keeps its operands.
struct FilterLayout {
  static constexpr size_t kFilters = 1;
  size_t data = 0;
  size_t bias = 2;
  int64_t axis = 0;  // The filters' axis that counts output channels.
};

struct OpTraits {
  OpKind kind = OpKind::None;
  ScaleRule scaleRule = ScaleRule::None;
  std::optional<FilterLayout> filters;
  Activation activation = Activation::None;

  Ints strides;  // Of a convolution: height, width.
  Ints dilations;
  bool padsToSame = false;
  int64_t axis = 0;              // Of a Concat or a Gather.
  float beta = 1;                // A Softmax multiplies its input by it.
  bool transposesFirst = false;  // A MatMul's first input is [..., K, M].
  bool dropsAxes = false;        // A StridedSlice leaves out axes of size 1.

  // It is an If whose branches lie in its own graph. Its inputs are the condition, the results of
  // the branch for true, and those of the other.
  bool branches = false;

  std::string_view backend;           // The prefix of its name.
  std::string type;                   // The rest of it.
  int32_t code = 0;                   // The backend's own number for it.
  std::string_view vendor;            // Of the only runtime that has it, if that is so.
  std::optional<std::string> opaque;  // Why it can be kept, but not run.
};

}  // namespace lowerdeck
