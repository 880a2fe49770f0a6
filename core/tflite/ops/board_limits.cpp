#include "core/tflite/ops/board_limits.h"

#include <algorithm>

#include "core/tflite/ops/conv_2d.h"
#include "core/tflite/ops/transpose_conv.h"

namespace lowerdeck::tfl {
namespace {

struct BoardLimit {
  std::vector<Builtin> operators;
  bool onlyIntegers;
  bool (*isBroken)(const Graph&, const Node&);
  BoardFault fault;
};

bool hasManyAxes(const Graph& graph, const Node& node) {
  return graph.type(node.output()).rank() > kMostBoardAxes;
}

bool hasOddDenseAxes(const Graph& graph, const Node& node) {
  return graph.type(node.output()).rank() < 2 || hasManyAxes(graph, node);
}

bool hasInt16ChannelScales(const Graph& graph, const Node& node) {
  const std::optional<QuantParams>& weights = graph.type(node.input(1)).quant;
  return graph.type(node.input(0)).element == ElementType::Int16 && weights &&
         weights->perChannel();
}

bool hasFusedActivation(const Graph&, const Node& node) {
  return node.as<TransposeConv>()->activation != Activation::None;
}

bool hasGroups(const Graph& graph, const Node& node) {
  return graph.shape(node.input(0)).back() != graph.shape(node.input(1)).back();
}

// The conditions under which CMSIS-NN takes its kernel for one row.
bool leavesColumnsOfOneRow(const Graph& graph, const Node& node) {
  const Shape& data = graph.shape(node.input(0));
  return data[1] == 1 && graph.shape(node.input(1))[1] == 1 &&
         node.as<Conv2D>()->strides[1] * data[3] % 4 == 0 && unreadColumnsOf(graph, node) > 0;
}

bool hasInt4Weights(const Graph& graph, const Node& node) {
  return graph.type(node.input(1)).element == ElementType::Int4;
}

// Seen on an emulated Cortex-M7 and M55, and with ESP-NN's portable kernels, in releases of 2026.
const std::vector<BoardLimit>& boardLimits() {
  using enum Builtin;
  using enum BoardTrap;
  static const std::vector<BoardLimit> kLimits{
      {{TRANSPOSE},
       true,
       hasManyAxes,
       {ManyAxes, "many-axes",
        "CMSIS-NN leaves the result of a TRANSPOSE of over 4 axes unwritten."}},
      {{PAD, PADV2},
       true,
       hasManyAxes,
       {ManyAxes, "many-axes", "CMSIS-NN's PAD is wrong with over 4 axes."}},
      {{MAXIMUM, MINIMUM},
       false,
       hasManyAxes,
       {ManyAxes, "many-axes", "CMSIS-NN's MAXIMUM and MINIMUM halt with over 4 axes."}},
      {{BATCH_MATMUL},
       false,
       hasManyAxes,
       {ManyAxes, "many-axes", "CMSIS-NN refuses a BATCH_MATMUL of over 4 axes."}},
      {{FULLY_CONNECTED},
       false,
       hasOddDenseAxes,
       {DenseAxes, "dense-axes",
        "CMSIS-NN's FULLY_CONNECTED halts unless its result has 2 to 4 axes."}},
      {{FULLY_CONNECTED},
       true,
       hasInt16ChannelScales,
       {Int16DenseScales, "int16-dense-scales",
        "With a scale for each channel, CMSIS-NN refuses an int16 FULLY_CONNECTED, and ESP-NN's is "
        "wrong."}},
      {{Builtin::TRANSPOSE_CONV},
       true,
       hasFusedActivation,
       {TransposedActivation, "transposed-convolution-activation",
        "CMSIS-NN ignores the activation of a quantized TRANSPOSE_CONV, as TFLite Micro did before "
        "February 2026."}},
      {{Builtin::CONV_2D},
       true,
       hasGroups,
       {Groups, "grouped-convolution",
        "ESP-NN halts on a grouped int8 CONV_2D, and CMSIS-NN's is wrong in int16 and int4."}},
      {{Builtin::CONV_2D},
       true,
       leavesColumnsOfOneRow,
       {UnreadColumns, "unread-columns",
        "With Helium, CMSIS-NN is wrong or halts if a CONV_2D of one row leaves input columns "
        "unread."}},
      {{DEPTHWISE_CONV_2D},
       true,
       hasInt4Weights,
       {Int4Depthwise, "int4-depthwise",
        "With Helium, CMSIS-NN's int4 DEPTHWISE_CONV_2D is wrong."}},
  };
  return kLimits;
}

}  // namespace

std::vector<BoardFault> boardFaultsOf(const Graph& graph, const Node& node, bool onceQuantized) {
  std::vector<BoardFault> faults;
  const std::optional<Builtin> builtin = builtinOf(node.op);
  for (const BoardLimit& limit : boardLimits()) {
    if (!builtin || std::ranges::count(limit.operators, *builtin) == 0) continue;
    const bool applies = !limit.onlyIntegers || onceQuantized ||
                         !isFloat(graph.type(node.input(dataInputOf(*builtin))).element);
    if (applies && limit.isBroken(graph, node)) faults.push_back(limit.fault);
  }
  return faults;
}

int64_t unreadColumnsOf(const Graph& graph, const Node& conv) {
  const Shape& data = graph.shape(conv.input(0));
  const Window window = conv.as<Conv2D>()->window(data, graph.shape(conv.input(1)));
  const int64_t end = (graph.shape(conv.output())[2] - 1) * window.strides[1] + window.reach(1);
  return std::max<int64_t>(data[2] + window.padsBefore[1] - end, 0);
}

}  // namespace lowerdeck::tfl
