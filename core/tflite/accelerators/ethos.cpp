// What Arm's compiler, Vela 5.2, puts on an Ethos-U. The U55 and the U65 have the same limits.

#include <algorithm>
#include <bit>
#include <set>

#include "core/tflite/accelerators/accelerators.h"
#include "core/tflite/ops/operators.h"
#include "core/tflite/targets.h"

namespace lowerdeck::tfl {
namespace {

bool hasEthosOperator(Builtin builtin, bool isU85) {
  using enum Builtin;
  static const std::set<Builtin> kOfAll{ABS,
                                        ADD,
                                        ARG_MAX,
                                        AVERAGE_POOL_2D,
                                        BATCH_MATMUL,
                                        CONCATENATION,
                                        CONV_2D,
                                        DEPTHWISE_CONV_2D,
                                        ELU,
                                        EXP,
                                        EXPAND_DIMS,
                                        FULLY_CONNECTED,
                                        GELU,
                                        HARD_SWISH,
                                        LEAKY_RELU,
                                        LOG,
                                        LOGISTIC,
                                        MAXIMUM,
                                        MAX_POOL_2D,
                                        MEAN,
                                        MINIMUM,
                                        MIRROR_PAD,
                                        MUL,
                                        NEG,
                                        PACK,
                                        PAD,
                                        PADV2,
                                        PRELU,
                                        QUANTIZE,
                                        REDUCE_MAX,
                                        REDUCE_MIN,
                                        RELU,
                                        RELU6,
                                        RELU_N1_TO_1,
                                        RESHAPE,
                                        RESIZE_BILINEAR,
                                        RESIZE_NEAREST_NEIGHBOR,
                                        REVERSE_V2,
                                        RSQRT,
                                        SLICE,
                                        SOFTMAX,
                                        SPLIT,
                                        SPLIT_V,
                                        SQUARED_DIFFERENCE,
                                        SQUEEZE,
                                        STRIDED_SLICE,
                                        SUB,
                                        SUM,
                                        TANH,
                                        TILE,
                                        TRANSPOSE,
                                        TRANSPOSE_CONV,
                                        UNIDIRECTIONAL_SEQUENCE_LSTM,
                                        UNPACK};
  static const std::set<Builtin> kOfU85{
      CAST,       DIV,        EQUAL,       GATHER,      GREATER,    GREATER_EQUAL,
      LESS,       LESS_EQUAL, LOGICAL_AND, LOGICAL_NOT, LOGICAL_OR, NOT_EQUAL,
      REDUCE_ALL, REDUCE_ANY, SCATTER_ND,  SELECT,      SELECT_V2};
  return kOfAll.contains(builtin) || (isU85 && kOfU85.contains(builtin));
}

Result<void> checkEthosTensors(const Graph& graph, const Node& node, bool isU85) {
  ValueIds values = node.reads();
  values.insert(values.end(), node.outputs.begin(), node.outputs.end());
  for (const ValueId id : values) {
    const TensorType& type = graph.type(id);
    if (isFloat(type.element)) return fail("The NPU has no floats.");
    if (type.element == ElementType::Int4)
      return fail("The NPU has no int4 weights, and Vela may crash on them.");
    if (!type.hasStaticShape()) return fail("The NPU needs fixed sizes.");
  }
  if (!isU85 && !graph.type(node.input(dataInputOf(builtinOf(node.op).value()))).quant)
    return fail("The NPU computes only on codes with a scale.");
  return {};
}

Result<void> checkEthosStrides(const Node& node) {
  const auto isLong = [](const Ints& strides) { return std::ranges::max(strides) > 3; };
  const auto* conv = node.as<Conv2D>();
  const auto* pool = node.as<Pool2D>();
  if ((conv && isLong(conv->strides) &&
       (conv->padding == Padding::Same || conv->dilations != Ints{1, 1})) ||
      (pool && isLong(pool->strides) && pool->padding == Padding::Same))
    return fail("The NPU takes a stride over 3 only without padding and dilation.");
  if (const auto* depthwise = node.as<DepthwiseConv2D>(); depthwise && isLong(depthwise->strides))
    return fail("The NPU takes no depthwise stride over 3.");
  return {};
}

Result<void> checkEthosTransposed(const Graph& graph, const Node& node, bool isU85) {
  const TransposeConv& conv = *node.as<TransposeConv>();
  const Shape& kernel = graph.shape(node.input(1));
  const Shape& data = graph.shape(node.input(2));
  for (const int axis : {1, 2}) {
    const int64_t stride = conv.strides[axis - 1];
    const int64_t rim = conv.padding == Padding::Valid ? kernel[axis] - stride : 0;
    if (graph.shape(node.output())[axis] != data[axis] * stride + rim)
      return fail("The NPU needs an output of the input's size times the stride.");
    const bool isFlat = data[axis] == 1 && kernel[axis] == 1;
    if (!isU85 && (stride > 2 || (stride < std::ranges::max(conv.strides) && !isFlat)))
      return fail("The NPU takes strides of 1×1 or 2×2.");
  }
  return {};
}

Result<void> checkEthosResize(const Resize& resize, const Shape& from, const Shape& to,
                              bool isU85) {
  if (from == to || (from[1] == 1 && from[2] == 1)) return {};
  const bool isBilinear = resize.builtin == Builtin::RESIZE_BILINEAR;
  if (isU85 && !isBilinear) return {};
  const int64_t inset = resize.alignCorners ? 1 : 0;
  const int64_t most = isU85 ? 1024 : isBilinear && resize.halfPixelCenters ? 2 : 8;
  std::set<int64_t> factors;
  for (const int axis : {1, 2}) {
    if (from[axis] == 1 && to[axis] == 1) continue;
    const int64_t span = std::max<int64_t>(from[axis] - inset, 1);
    const int64_t factor = (to[axis] - inset) / span;
    if (factor * span != to[axis] - inset || factor > most ||
        !std::has_single_bit(static_cast<uint64_t>(factor)))
      return fail("The NPU enlarges only by a power of two, up to {}.", most);
    factors.insert(factor);
  }
  if (!isU85 && factors.size() > 1) return fail("The NPU enlarges both axes alike.");
  return {};
}

Result<void> checkEthosMean(const Graph& graph, const Node& node) {
  const TensorType& data = graph.type(node.input(0));
  const Shape image = paddedToRank(data.shape, 4);
  if (image.size() > 4 || image[0] != 1) return fail("The NPU needs a batch of 1.");
  int64_t terms = 1;
  for (const int64_t axis : TRY(distinctAxesOf(graph.operands(node)))) {
    terms *= data.shape[axis];
    if (data.shape[axis] >= 4096) return fail("The NPU averages fewer than 4096 along an axis.");
    if (axis == data.rank() - 1 && std::ranges::count(image, 1) < 2)
      return fail("The NPU averages over channels only if another axis has size 1.");
  }
  if (data.element == ElementType::Int16 && terms > 65536)
    return fail("The NPU averages at most 65536 int16 values.");
  return {};
}

Result<void> checkEthosSizes(const Graph& graph, const Node& node, Builtin builtin, bool isU85) {
  const TensorType& data = graph.type(node.input(0));
  const Shape image = paddedToRank(data.shape, 4);
  if (const auto* pool = node.as<Pool2D>()) {
    const bool isPaddedMean = builtin == Builtin::AVERAGE_POOL_2D && pool->padding == Padding::Same;
    if (isPaddedMean ? std::ranges::max(pool->kernel) > 8
                     : pool->kernel[0] > 256 || elementCount(pool->kernel) > 65536)
      return fail("The window is too large for the NPU.");
  }
  if (builtin == Builtin::SOFTMAX && image.end()[-2] * image.end()[-3] >= 65536)
    return fail("The NPU takes fewer than 65536 rows.");
  if (const auto* gather = node.as<Gather>(); gather && gather->axis != 0)
    return fail("The NPU gathers only along the first axis.");
  if (const auto* slice = node.as<StridedSlice>()) {
    const Ints steps = TRY(slice->ranges(graph.operands(node))).steps;
    for (int64_t axis = 0, rank = data.rank(); axis < rank; ++axis) {
      const bool isSpatial = axis == rank - 2 || axis == rank - 3;
      if (steps[axis] < 0 || (steps[axis] > 1 && !isSpatial))
        return fail("The NPU steps only forwards, and only over height and width.");
    }
  }
  if (!isU85 && builtin == Builtin::BATCH_MATMUL && data.element != ElementType::Int8)
    return fail("The NPU multiplies activations only in int8.");
  if (!isU85 && builtin == Builtin::ARG_MAX) {
    const int64_t axis =
        TRY(normalizeAxis(TRY(intsOf(graph.value(node.input(1)))).at(0), data.rank()));
    if (axis != data.rank() - 1 || image.back() > 127)
      return fail("The NPU searches only the last axis, of at most 127.");
  }
  return {};
}

}  // namespace

Result<void> checkOnEthos(Target target, const Graph& graph, const Node& node) {
  const bool isU85 = target == ethosU85();
  const Builtin builtin = builtinOf(node.op).value_or(Builtin::CUSTOM);
  if (node.op.typeName() == "ethos-u") return {};  // Vela has compiled it.
  if (!hasEthosOperator(builtin, isU85)) return fail("The NPU has no {}.", node.op.typeName());
  TRY(checkEthosTensors(graph, node, isU85));
  if (!isU85) TRY(checkEthosStrides(node));
  if (builtin == Builtin::TRANSPOSE_CONV) return checkEthosTransposed(graph, node, isU85);
  if (builtin == Builtin::MEAN) return checkEthosMean(graph, node);
  if (const auto* resize = node.as<Resize>())
    return checkEthosResize(*resize, graph.shape(node.input(0)), graph.shape(node.output()), isU85);
  return checkEthosSizes(graph, node, builtin, isU85);
}

}  // namespace lowerdeck::tfl
