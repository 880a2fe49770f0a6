#include "core/mnn/lower/limits.h"

#include "core/backend/blockers.h"
#include "core/mnn/fit/fitting.h"
#include "core/mnn/lower/lowered.h"

namespace lowerdeck::mnn {
namespace {

bool isStored(const TensorType& type) {
  return type.quant ? type.element == ElementType::Int8 : isNumeric(type.element);
}

}  // namespace

Result<void> checkQuantizable(const Graph& graph, const Node& node, ElementType activations) {
  using enum OpKind;
  const bool isLayer = node.isOneOf({Conv, DepthwiseConv, Dense});
  if (activations == ElementType::Float32) {
    return isLayer ? Result<void>()
                   : fail("MNN packs the weights of {} only as float16.", node.op.typeName());
  }
  if (activations != ElementType::Int8) return fail("MNN has no {} kernels.", nameOf(activations));
  const Node* reader = graph.soleUser(node.output());
  const bool padsForPool = node.is(PadWithValue) && reader && reader->is(MaxPool) &&
                           isLowestConstant(graph, node.input(2));
  if (isLayer || padsForPool ||
      node.isOneOf({Add, Concat, DepthToSpace, HardSwish, MaxPool, Mul, Pad, Relu, Relu6, Reshape,
                    ResizeBilinear, ResizeNearest, Sigmoid, Slice, StridedSlice, Sub, Tanh,
                    Transpose}))
    return {};
  return fail("In MNN, {} is as fast in float, and more exact.", graph.describe(node).title);
}

Result<void> checkRuns(const Graph& graph, const Node& node) {
  for (const ValueIds* ids : {&node.inputs, &node.outputs}) {
    for (const ValueId id : *ids) {
      if (id == ValueId::None || graph.constant(id) || isStored(graph.type(id))) continue;
      return fail("MNN has no {}{} tensors.", graph.type(id).quant ? "quantized " : "",
                  nameOf(graph.type(id).element));
    }
  }
  return {};
}

std::vector<Blocker> findBlockers(const Timeline& timeline) {
  const auto againstNode = [&](const Node& node) {
    const Result<void> runs = checkRuns(timeline.result(), node);
    return runs ? "" : fmt::format("{} {}", runs.error().message, kLastResort);
  };
  std::vector<Blocker> blockers = blockersOf(
      timeline,
      {.name = "MNN",
       .takesInput = isStored,
       .isLowered = [](const Node& node) { return node.as<Lowered>() || node.as<Conversion>(); },
       .hasRule = [](const Node&, const Declined* declined) { return declined != nullptr; },
       .reasonAgainst = againstNode});
  for (const Port& port : timeline.result().outputs()) {
    const Constant constant = timeline.result().constant(port.value);
    if (!constant || isNumeric(constant.element())) continue;
    blockers.push_back(
        {.subject = port.name,
         .reason = fmt::format("MNN has no {} tensors. Remove this output, or export to .onnx.",
                               nameOf(constant.element()))});
  }
  return blockers;
}

}  // namespace lowerdeck::mnn
