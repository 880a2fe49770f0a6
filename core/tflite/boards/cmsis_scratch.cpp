#include "core/tflite/boards/cmsis_scratch.h"

#include <algorithm>

#include "core/tflite/ops/conv_2d.h"
#include "core/tflite/ops/depthwise_conv_2d.h"
#include "core/tflite/ops/transpose_conv.h"

// Where the size depends on the compiler or on which of two kernels is taken, this is the larger.
namespace lowerdeck {
namespace {

int64_t roundedUp(int64_t count, int64_t multiple) {
  return (count + multiple - 1) / multiple * multiple;
}

// `column` is the taps times the input channels: what one output reads.
int64_t columnScratch(int64_t column, bool isInt16, BoardKernels core) {
  if (core == BoardKernels::CmsisDsp) return 4 * roundedUp(column, 4);
  return isInt16 ? 8 * roundedUp(column, 8) : 4 * roundedUp(column, 16);
}

int64_t depthwiseScratch(const tfl::DepthwiseConv2D& conv, const Shape& weights, bool isInt16,
                         BoardKernels core) {
  constexpr int64_t kHeliumBytesPerTap = 496;
  const int64_t taps = weights[1] * weights[2];
  const int64_t outputs = weights[3];
  const bool isPlain = conv.depthMultiplier == 1 && conv.dilations == Ints{1, 1};
  if (core == BoardKernels::CmsisDsp) return isPlain ? 2 * taps * outputs : 0;
  if (isInt16) return isPlain ? 8 * taps * outputs + 8 : 0;
  const bool hasOneChannel = outputs == conv.depthMultiplier;
  return std::max(isPlain ? kHeliumBytesPerTap * taps : 0,
                  hasOneChannel ? columnScratch(taps, false, core) + taps * outputs : 0);
}

int64_t transposedScratch(const tfl::TransposeConv& conv, const Shape& data, const Shape& weights,
                          BoardKernels core) {
  const int64_t outputs = weights[0];
  const int64_t column = weights[1] * weights[2] * weights[3];
  if (std::ranges::max(conv.strides) <= 2 && weights[3] > 16) {
    return columnScratch(column, false, core) + column * outputs;
  }
  const int64_t width = (data[2] - 1) * conv.strides[1] + std::max(weights[2], conv.strides[0]);
  return 4 * outputs * width * std::max(weights[1], conv.strides[0]);
}

}  // namespace

CmsisMemory cmsisMemoryOf(const Graph& graph, const Node& node, BoardKernels core) {
  const TensorType& output = graph.type(node.output());
  if (core < BoardKernels::CmsisDsp || !output.quant || output.shape.empty()) return {};
  const bool isInt16 = output.element == ElementType::Int16;
  const int64_t channels = output.shape.back();
  const auto weights = [&]() -> const Shape& { return graph.shape(node.input(1)); };
  if (node.as<tfl::Conv2D>()) {
    return {columnScratch(elementCount(weights()) / channels, isInt16, core)};
  }
  if (const auto* conv = node.as<tfl::DepthwiseConv2D>()) {
    return {depthwiseScratch(*conv, weights(), isInt16, core)};
  }
  if (const auto* conv = node.as<tfl::TransposeConv>(); conv && !isInt16) {
    return {transposedScratch(*conv, graph.shape(node.input(2)), weights(), core)};
  }
  using enum tfl::Builtin;
  if (tfl::isOneOf(node, {AVERAGE_POOL_2D})) return {4 * channels};
  // The sums of each filter, and for more than two axes a multiplier and a shift.
  if (tfl::isOneOf(node, {FULLY_CONNECTED, BATCH_MATMUL})) return {8 * channels, 4 * channels};
  if (tfl::isOneOf(node, {UNIDIRECTIONAL_SEQUENCE_LSTM}))
    return {0, 32 * channels};  // The sums of eight matrices.
  return {};
}

}  // namespace lowerdeck
