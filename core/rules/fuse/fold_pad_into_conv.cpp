#include "core/base/text.h"
#include "core/graph/patch_builder.h"
#include "core/ops/nn/conv.h"
#include "core/ops/onnx/parameters.h"
#include "core/rules/fuse/rules.h"

namespace lowerdeck {

// Pad with zeros -> Conv  =>  Conv with larger pads
Outcome foldPadIntoConv(const Graph& graph, const Node& node) {
  const Node* pad = graph.producer(node.input(0));
  if (!node.as<nn::Conv>() || !matchOnnx(pad, "Pad")) return noMatch();
  const PadAmounts amounts = TRY(padAmountsOf(graph, *pad).context("'{}'", pad->name));
  if (amounts.mode != "constant") {
    return decline("'{}' pads in {} mode; a convolution pads with zeros.", pad->name, amounts.mode);
  }
  if (amounts.value != 0) {
    return decline("'{}' pads with {}; a convolution pads with zeros.", pad->name, amounts.value);
  }

  nn::Conv conv = *node.as<nn::Conv>();
  if (conv.window.padsFollowSize) return decline("Its own padding follows the size of its input.");
  for (int64_t axis = 0; axis < std::ssize(amounts.before); ++axis) {
    const auto [least, most] = std::minmax(amounts.before[axis], amounts.after[axis]);
    if (least < 0) return decline("'{}' crops axis {}.", pad->name, axis);
    if (axis >= 2) {
      conv.window.padsBefore[axis - 2] += amounts.before[axis];
      conv.window.padsAfter[axis - 2] += amounts.after[axis];
    } else if (most > 0) {
      return decline("'{}' pads the batch or the channels.", pad->name);
    }
  }
  ValueIds inputs = node.inputs;
  inputs[0] = pad->input(0);
  PatchBuilder patch(graph, node);
  if (!graph.soleUser(pad->output())) patch.relyOn(*pad);
  patch.replace(node.output(), patch.rewrite(conv, inputs));
  return patch.finish(Claim::Exact, "'{}' now pads by [{}] itself, in place of '{}'.", node.name,
                      listText(conv.window.onnxPads()), pad->name);
}

}  // namespace lowerdeck
