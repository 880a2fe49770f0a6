#include "core/base/text.h"
#include "core/graph/patch_builder.h"
#include "core/ops/nn/pool.h"
#include "core/ops/onnx/window_attributes.h"
#include "core/rules/channels_last/rules.h"

namespace lowerdeck {
namespace {

// ceil_mode keeps a last, partial window, unless it would start in the padding.
void padForCeilMode(Window& window, const Shape& spatialInput) {
  for (int64_t axis = 0; axis < window.rank(); ++axis) {
    const int64_t stride = window.strides[axis];
    const int64_t inputEnd = window.padsBefore[axis] + spatialInput[axis];
    const int64_t lastFit = inputEnd + window.padsAfter[axis] - window.reach(axis);
    const int64_t lastStart = std::max<int64_t>((lastFit + stride - 1) / stride * stride, 0);
    if (lastStart < inputEnd) window.padsAfter[axis] += lastStart - lastFit;
  }
}

Outcome mergeGlobalPool(const Graph& graph, const Node& node, const OnnxOp& op) {
  Ints axes = identityPermutation(graph.type(node.input(0)).rank());
  axes.erase(axes.begin(), axes.begin() + 2);
  const bool isMax = op.type == "GlobalMaxPool";
  PatchBuilder patch(graph, node);
  patch.replace(node.output(), patch.rewrite(OnnxOp{isMax ? "ReduceMax" : "ReduceMean"},
                                             {node.input(0), patch.int64s(axes, "axes")}));
  return patch.finish(Claim::Rounding, "The {} '{}' is the {} over axes {}.", op.type, node.name,
                      isMax ? "maximum" : "mean", listText(axes));
}

}  // namespace

// MaxPool or AveragePool  =>  nn.Pool, with auto_pad and ceil_mode turned into pads
// GlobalMaxPool or GlobalAveragePool  =>  a reduction
// ONNX's own pools exist only for channels first.
Outcome mergePool(const Graph& graph, const Node& node) {
  const OnnxOp* op = matchOnnx(node);
  const bool isGlobal = op && (op->type == "GlobalAveragePool" || op->type == "GlobalMaxPool");
  if (!op || (!isGlobal && op->type != "MaxPool" && op->type != "AveragePool") ||
      !node.hasInput(0)) {
    return noMatch();
  }
  const TensorType& data = graph.type(node.input(0));
  if (data.rank() < 3)
    return decline("Its input is {}; pooling needs rank 3 or more.", typeText(data));
  if (isGlobal) return mergeGlobalPool(graph, node, *op);
  if (graph.useCount(node.output(1)) > 0) {
    return decline("Its indices are read, and TFLite's pooling gives none.");
  }
  const Result<Window> window = windowAttributesOf(*op);
  if (!window) return refuse("{}", window.error().message);
  const Result<AutoPad> autoPad = autoPadOf(*op);
  if (!autoPad) return refuse("{}", autoPad.error().message);
  const Shape spatial = spatialShape(data.shape, AxisOrder::ChannelsFirst);
  if (std::ssize(spatial) != window->rank()) {
    return refuse("The kernel is {}, but the input is {}.", shapeText(window->kernel),
                  shapeText(data.shape));
  }
  const bool isCeiled = op->getInt("ceil_mode", 0) != 0;
  const bool countsSame = *autoPad == AutoPad::SameUpper && op->getInt("count_include_pad", 0) != 0;
  if (!isStatic(spatial) && (isCeiled || countsSame || *autoPad == AutoPad::SameLower))
    return decline("Its padding depends on the size of its input, which is {}.",
                   shapeText(data.shape));

  nn::Pool pool{op->type == "MaxPool" ? nn::Pool::Kind::Max : nn::Pool::Kind::Average,
                withAutoPad(*window, *autoPad, spatial)};
  if (op->getInt("count_include_pad", 0) != 0 && pool.window.isPadded()) {
    pool.countedBefore = pool.window.padsBefore;
    pool.countedAfter = pool.window.padsAfter;
  }
  const Window stated = pool.window;
  if (isCeiled) padForCeilMode(pool.window, spatial);
  if (op->getInt("count_include_pad", 0) != 0 && pool.window != stated &&
      stated.dilations != Ints(stated.dilations.size(), 1)) {
    return decline(
        "With dilations, ceil_mode and count_include_pad together, ONNX's reference and ONNX "
        "Runtime divide the last window differently.");
  }
  PatchBuilder patch(graph, node);
  patch.replace(node.output(), patch.rewrite(pool, {node.input(0)}));
  return patch.finish(Claim::Exact, "'{}' is now a {} pool with the explicit pads [{}].", node.name,
                      shapeText(pool.window.kernel), listText(pool.window.onnxPads()));
}

}  // namespace lowerdeck
