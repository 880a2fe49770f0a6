#include "core/ops/tfl/support.h"

#include <algorithm>
#include <limits>
#include <map>
#include <set>

#include "core/ops/tfl/weight_support.h"

namespace lowerdeck::tfl {
namespace {

// Sets of data types.
constexpr unsigned kNoKernel = 0;
constexpr unsigned kFloat = 1U << 0;
constexpr unsigned kInt8Codes = 1U << 1;
constexpr unsigned kUInt8Codes = 1U << 2;
constexpr unsigned kInt32 = 1U << 3;
constexpr unsigned kInt64 = 1U << 4;
constexpr unsigned kBool = 1U << 5;
constexpr unsigned kInt8 = 1U << 6;  // Plain numbers, without a scale.
constexpr unsigned kUInt8 = 1U << 7;
constexpr unsigned kInt16 = 1U << 8;
constexpr unsigned kOtherNumbers = 1U << 9;  // float16, float64, uint16 and uint32
constexpr unsigned kInt16Codes = 1U << 10;

constexpr unsigned kReal = kFloat | kInt8Codes;
constexpr unsigned kIndex = kInt32 | kInt64;
constexpr unsigned kNarrow = kInt8 | kUInt8 | kInt16;
constexpr unsigned kMovable = kReal | kIndex | kNarrow | kBool;

constexpr int64_t kAnyRank = std::numeric_limits<int64_t>::max();

struct Kernel {
  unsigned types = kNoKernel;
  int64_t maxRank = kAnyRank;
};

struct Kernels {
  Kernel litert;
  Kernel micro;
};

// LiteRT's ranks are those that its default delegate takes too.
const Kernel& commonKernelOf(Target target, Builtin builtin) {
  using enum Builtin;
  static const std::map<Builtin, Kernels> table{
      {Abs, {{kReal | kInt32}, {kReal}}},
      {Add, {{kReal | kIndex, 6}, {kReal | kInt32, 6}}},
      {ArgMax, {{kReal | kInt32 | kInt8 | kUInt8}, {kReal | kInt8, 6}}},
      {ArgMin, {{kReal | kInt32 | kInt8 | kUInt8}, {kReal | kInt8, 6}}},
      {Atan2, {{kFloat}, {}}},
      {AveragePool2D, {{kReal}, {kReal}}},
      {BatchMatMul, {{kReal, 5}, {kReal, 5}}},
      {BroadcastTo, {{kMovable, 8}, {kMovable, 5}}},
      {Cast,
       {{(kMovable & ~kInt8Codes) | kOtherNumbers}, {kFloat | kInt32 | kInt16 | kInt8 | kBool, 6}}},
      {Ceil, {{kFloat}, {kFloat, 6}}},
      {Concatenation, {{kMovable & ~kUInt8, 6}, {kMovable & ~kUInt8, 6}}},
      {Conv2D, {{kReal}, {kReal}}},
      {Conv3D, {{kFloat}, {}}},
      {Cos, {{kFloat}, {kFloat}}},
      {Cumsum, {{kFloat | kIndex}, {kFloat, 6}}},
      {DepthToSpace, {{kReal | kIndex | kInt8 | kUInt8}, {kReal | kInt8}}},
      {DepthwiseConv2D, {{kReal}, {kReal}}},
      {Dequantize, {{kInt8Codes | kUInt8Codes}, {kInt8Codes | kUInt8Codes, 6}}},
      {Div, {{kFloat | kInt32, 5}, {kFloat | kInt32, 5}}},
      {Elu, {{kReal}, {kReal, 6}}},
      {Equal, {{kReal | kIndex | kBool, 4}, {kReal | kIndex | kBool, 4}}},
      {Exp, {{kFloat}, {kFloat, 6}}},
      {Floor, {{kFloat}, {kFloat, 6}}},
      {FloorDiv, {{kFloat | kInt32, 4}, {kFloat, 4}}},
      {FloorMod, {{kFloat | kIndex | kInt8 | kInt16, 4}, {kFloat, 4}}},
      {FullyConnected, {{kReal}, {kReal, 6}}},
      {Gather, {{kMovable}, {kReal | kInt8, 6}}},
      {GatherNd, {{kMovable}, {kReal | kInt8, 5}}},
      {Gelu, {{kReal}, {}}},
      {Greater, {{kReal | kIndex, 4}, {kReal | kIndex, 4}}},
      {GreaterEqual, {{kReal | kIndex, 4}, {kReal | kIndex, 4}}},
      {HardSwish, {{kReal}, {kReal, 6}}},
      {LeakyRelu, {{kReal}, {kReal, 6}}},
      {Less, {{kReal | kIndex, 4}, {kReal | kIndex, 4}}},
      {LessEqual, {{kReal | kIndex, 4}, {kReal | kIndex, 4}}},
      {Log, {{kFloat}, {kFloat}}},
      {LogicalAnd, {{kBool, 4}, {kBool, 4}}},
      {LogicalNot, {{kBool}, {kBool}}},
      {LogicalOr, {{kBool, 4}, {kBool, 4}}},
      {Logistic, {{kReal}, {kReal, 6}}},
      {LogSoftmax, {{kReal}, {kReal, 6}}},
      {Maximum, {{kReal | kIndex | kNarrow, 5}, {kReal | kIndex | kInt8 | kInt16, 5}}},
      {MaxPool2D, {{kReal}, {kReal}}},
      {Mean, {{kReal | kIndex, 6}, {kReal, 5}}},
      {Minimum, {{kReal | kIndex | kNarrow, 5}, {kReal | kIndex | kInt8 | kInt16, 5}}},
      {MirrorPad, {{kReal | kIndex | kNarrow, 5}, {kReal | kInt8, 5}}},
      {Mul, {{kReal | kIndex, 6}, {kReal | kInt32, 6}}},
      {Neg, {{kFloat | kIndex}, {kFloat, 6}}},
      {NotEqual, {{kReal | kIndex | kBool, 4}, {kReal | kIndex | kBool, 4}}},
      {Pad, {{kReal | kIndex, 5}, {kReal | kInt32, 5}}},
      {PadV2, {{kReal | kIndex, 5}, {kReal | kInt32, 5}}},
      {Pow, {{kFloat | kInt32, 4}, {}}},
      {Prelu, {{kReal, 4}, {kReal, 4}}},
      {Quantize, {{kReal | kUInt8Codes}, {kReal | kUInt8Codes, 6}}},
      {ReduceAll, {{kBool}, {kBool, 5}}},
      {ReduceAny, {{kBool}, {}}},
      {ReduceMax, {{kReal | kIndex, 6}, {kReal, 5}}},
      {ReduceMin, {{kReal | kIndex, 6}, {kReal, 5}}},
      {ReduceProd, {{kFloat | kIndex}, {}}},
      {Relu, {{kReal}, {kReal, 6}}},
      {Relu6, {{kReal}, {kReal, 6}}},
      {ReluN1To1, {{kReal}, {}}},
      {Reshape, {{kMovable | kUInt8Codes | kOtherNumbers}, {kMovable | kUInt8Codes}}},
      {ResizeBilinear, {{kReal}, {kReal}}},
      {ResizeNearestNeighbor, {{kReal | kNarrow}, {kReal | kInt8 | kInt16}}},
      {Round, {{kFloat}, {kFloat, 6}}},
      {Rsqrt, {{kReal}, {kReal}}},
      {SelectV2, {{kMovable, 5}, {kReal | kInt8 | kInt16, 5}}},
      {Sign, {{kFloat | kInt32}, {}}},
      {Sin, {{kFloat}, {kFloat}}},
      {Softmax, {{kReal, 6}, {kReal, 6}}},
      {SpaceToDepth, {{kReal | kIndex | kInt8 | kUInt8}, {kReal | kInt8}}},
      {Sqrt, {{kFloat}, {kFloat}}},
      {Square, {{kFloat}, {kFloat}}},
      {SquaredDifference, {{kReal | kInt32, 4}, {kReal | kInt32, 4}}},
      {StridedSlice, {{kMovable, 5}, {kReal | kInt32 | kInt8 | kInt16 | kBool, 4}}},
      {Sub, {{kReal | kIndex, 6}, {kReal, 6}}},
      {Sum, {{kReal | kIndex, 6}, {kReal, 5}}},
      {Tanh, {{kReal}, {kReal, 6}}},
      {Tile, {{kMovable & ~kInt16}, {}}},
      {TopKV2, {{kReal | kIndex | kNarrow}, {}}},
      {Transpose, {{kMovable, 6}, {kReal | kInt8 | kInt16, 5}}},
      {TransposeConv, {{kReal}, {kReal}}},
      {Densify, {{kReal | kOtherNumbers}, {}}},
      {ExpandDims, {{kMovable}, {kReal | kInt8, 6}}},
      {MtkFullyConnected, {}},
      {Pack, {{kReal | kIndex}, {kReal | kIndex, 6}}},
      {SequenceLstm, {{kReal}, {kReal}}},
      {ShapeOf, {{kMovable}, {kMovable}}},
      {Slice, {{kMovable, 5}, {kReal | kInt32, 5}}},
      {Split, {{kReal | kInt32}, {kReal | kInt32, 6}}},
      {SplitV, {{kReal | kInt32}, {kReal | kInt32, 6}}},
      {Squeeze, {{kMovable}, {kMovable}}},
      {Unpack, {{kReal | kInt32}, {kReal | kInt32, 6}}},
  };
  const Kernels& kernels = table.at(builtin);
  return target == Target::Micro ? kernels.micro : kernels.litert;
}

bool takesInt16Codes(Target target, Builtin builtin) {
  using enum Builtin;
  static const std::set everywhere{Add,
                                   AveragePool2D,
                                   BatchMatMul,
                                   BroadcastTo,
                                   Concatenation,
                                   Conv2D,
                                   DepthwiseConv2D,
                                   Dequantize,
                                   FullyConnected,
                                   LeakyRelu,
                                   Logistic,
                                   Maximum,
                                   MaxPool2D,
                                   Mean,
                                   Minimum,
                                   Mul,
                                   Pad,
                                   PadV2,
                                   Quantize,
                                   Relu,
                                   Relu6,
                                   Reshape,
                                   ResizeNearestNeighbor,
                                   Softmax,
                                   StridedSlice,
                                   Sub,
                                   Sum,
                                   Tanh,
                                   Transpose,
                                   TransposeConv};
  static const std::set notOnMicro{Gather, MirrorPad, ReduceMax, ReduceMin, ResizeBilinear};
  return everywhere.contains(builtin) || (target != Target::Micro && notOnMicro.contains(builtin));
}

Kernel kernelOf(Target target, Builtin builtin) {
  if (builtin == Builtin::MtkFullyConnected && target == Target::Neuropilot) return {kInt8Codes};
  Kernel kernel = commonKernelOf(target, builtin);
  if (takesInt16Codes(target, builtin)) kernel.types |= kInt16Codes;
  return kernel;
}

unsigned typeSetOf(const TensorType& type) {
  using enum ElementType;
  if (type.quant) {
    if (type.element == Int8) return kInt8Codes;
    if (type.element == Int16) return kInt16Codes;
    return type.element == UInt8 ? kUInt8Codes : kNoKernel;
  }
  static const std::map<ElementType, unsigned> sets{
      {Float32, kFloat},
      {Int32, kInt32},
      {Int64, kInt64},
      {Bool, kBool},
      {Int8, kInt8},
      {UInt8, kUInt8},
      {Int16, kInt16},
      {Float16, kOtherNumbers},
      {Float64, kOtherNumbers},
      {UInt16, kOtherNumbers},
      {UInt32, kOtherNumbers},
  };
  const auto found = sets.find(type.element);
  return found == sets.end() ? kNoKernel : found->second;
}

std::string storageText(const TensorType& type) {
  return (type.quant ? "quantized " : "") + nameOf(type.element);
}

// The types of results and indices, which the data's type does not settle.
Result<void> checkOtherTypes(Target target, Builtin builtin, const Operands& inputs,
                             const TensorType& output) {
  const bool micro = target == Target::Micro;
  const bool findsIndex = builtin == Builtin::ArgMax || builtin == Builtin::ArgMin;
  const bool cannotCast =
      !hasKernel(target, Builtin::Cast, output) || (micro && output.element == ElementType::Bool);
  if ((builtin == Builtin::Cast && cannotCast) ||
      (micro && findsIndex && output.element != ElementType::Int32)) {
    return fail("{}'s {} cannot give {}.", runtimeNameOf(target), nameOf(builtin),
                storageText(output));
  }
  const bool gathers = builtin == Builtin::Gather || builtin == Builtin::GatherNd;
  if (micro && gathers && inputs[1]->type.element != ElementType::Int32) {
    return fail("{}'s {} needs int32 indices, not {}.", runtimeNameOf(target), nameOf(builtin),
                nameOf(inputs[1]->type.element));
  }
  return {};
}

}  // namespace

std::string runtimeNameOf(Target target) {
  if (target == Target::Neuropilot) return "NeuroPilot";
  return target == Target::Litert ? "LiteRT" : "TFLite Micro";
}

bool hasKernel(Target target, Builtin builtin, const TensorType& data) {
  return (kernelOf(target, builtin).types & typeSetOf(data)) != 0;
}

bool hasFloatKernel(Target target, Builtin builtin) {
  return (kernelOf(target, builtin).types & kFloat) != 0;
}

int64_t maxRank(Target target, Builtin builtin) { return kernelOf(target, builtin).maxRank; }

int64_t maxInputs(Target target, Builtin builtin) {
  const bool limited = target == Target::Micro && builtin == Builtin::Concatenation;
  return limited ? 10 : std::numeric_limits<int32_t>::max();
}

Result<void> checkSupport(Target target, Builtin builtin, const Operands& inputs,
                          const Operands& outputs) {
  const std::string runtime = runtimeNameOf(target);
  if (kernelOf(target, builtin).types == kNoKernel) {
    return fail("{} has no {}.", runtime, nameOf(builtin));
  }
  const TensorType& data = inputs[dataInputOf(builtin)]->type;
  TRY(checkWeights(target, builtin, inputs));
  const bool widensHalves = builtin == Builtin::Dequantize && data.element == ElementType::Float16;
  if (!widensHalves && !hasKernel(target, builtin, data)) {
    return fail("{} has no {} for {}.", runtime, nameOf(builtin), storageText(data));
  }
  if (std::ssize(inputs) > maxInputs(target, builtin)) {
    return fail("{}'s {} takes at most {} inputs, not {}.", runtime, nameOf(builtin),
                maxInputs(target, builtin), inputs.size());
  }
  if (target == Target::Micro && std::ranges::count(outputs[0]->type.shape, 0) > 0) {
    return fail("{} cannot allocate the empty result, {}.", runtime,
                shapeText(outputs[0]->type.shape));
  }
  int64_t rank = outputs[0]->type.rank();
  for (const Value* input : inputs) rank = std::max(rank, input ? input->type.rank() : 0);
  if (rank > maxRank(target, builtin)) {
    return fail("{}'s {} takes at most {} axes, not {}.", runtime, nameOf(builtin),
                maxRank(target, builtin), rank);
  }
  return checkOtherTypes(target, builtin, inputs, outputs[0]->type);
}

}  // namespace lowerdeck::tfl
