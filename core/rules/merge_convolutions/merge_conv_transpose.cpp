#include "core/base/text.h"
#include "core/graph/patch_builder.h"
#include "core/ops/nn/conv_transpose.h"
#include "core/ops/nn/filters.h"
#include "core/rules/merge_convolutions/convolution_parts.h"
#include "core/rules/merge_convolutions/rules.h"

namespace lowerdeck {
namespace {

// The window whose pads give the output that the node asks for.
Result<Window> croppingWindow(const OnnxOp& op, const ConvolutionParts& parts) {
  Window window = parts.window;
  const int64_t rank = window.rank();
  const Ints extra = op.getInts("output_padding", Ints(rank));
  Ints wanted = op.getInts("output_shape");
  if (std::ssize(wanted) == rank + 2) wanted.erase(wanted.begin(), wanted.begin() + 2);
  if (std::ssize(extra) != rank || (!wanted.empty() && std::ssize(wanted) != rank)) {
    return fail("output_padding and output_shape need one entry for each of the {} spatial axes.",
                rank);
  }
  const bool isSame = parts.autoPad == AutoPad::SameUpper || parts.autoPad == AutoPad::SameLower;
  if (parts.autoPad == AutoPad::Valid) window = withAutoPad(window, AutoPad::Valid, {});

  for (int64_t axis = 0; axis < rank; ++axis) {
    if (extra[axis] < 0)
      return fail("output_padding is [{}]; it cannot be negative.", listText(extra));
    if (isSame || !wanted.empty()) {
      const int64_t input = parts.spatialInput[axis];
      const int64_t full = (input - 1) * window.strides[axis] + window.reach(axis) + extra[axis];
      const int64_t total = full - (wanted.empty() ? input * window.strides[axis] : wanted[axis]);
      // The larger share is cropped at the start, except for SAME_UPPER. Extra room is at the end.
      const int64_t smaller = total / 2;
      window.padsBefore[axis] = total < 0                             ? 0
                                : parts.autoPad == AutoPad::SameUpper ? smaller
                                                                      : total - smaller;
      window.padsAfter[axis] = total - window.padsBefore[axis];
    }
    window.padsAfter[axis] -= extra[axis];
  }
  return window;
}

}  // namespace

// onnx.ConvTranspose  =>  nn.ConvTranspose, with output channels first in its weights, and
// auto_pad, output_shape and output_padding turned into pads
Outcome mergeConvTranspose(const Graph& graph, const Node& node) {
  const OnnxOp* op = matchOnnx(node, "ConvTranspose");
  if (!op || !node.hasInput(0) || !node.hasInput(1)) return noMatch();
  if (Outcome waiting = awaitShapes(graph, node, *op); !waiting.declined.empty()) return waiting;
  const Result<ConvolutionParts> parts = convolutionPartsOf(graph, node, *op);
  if (!parts) return refuse("{}", parts.error().message);
  const Result<Window> window = croppingWindow(*op, *parts);
  if (!window) return refuse("{}", window.error().message);

  PatchBuilder patch(graph, node);
  ValueIds inputs = node.inputs;
  inputs[1] = swapFilterAxes(patch, inputs[1], parts->groups);
  try {
    patch.replace(node.output(), patch.rewrite(nn::ConvTranspose{*window, parts->groups}, inputs));
  } catch (const OperandError& error) {
    return refuse("{}", error.what());
  }
  return patch.finish(Claim::Exact, "'{}' is now one layer with {}, cropped by [{}].", node.name,
                      mergedOperandsText(graph, node), listText(window->onnxPads()));
}

}  // namespace lowerdeck
