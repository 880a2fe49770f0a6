#include "core/base/text.h"
#include "core/graph/patch_builder.h"
#include "core/ops/nn/conv.h"
#include "core/rules/merge_convolutions/convolution_parts.h"
#include "core/rules/merge_convolutions/rules.h"

namespace lowerdeck {

// onnx.Conv  =>  nn.Conv, with every default filled in and auto_pad turned into pads
Outcome mergeConv(const Graph& graph, const Node& node) {
  const OnnxOp* op = matchOnnx(node, "Conv");
  if (!op || !node.hasInput(0) || !node.hasInput(1)) return noMatch();
  if (Outcome waiting = awaitShapes(graph, node, *op); !waiting.declined.empty()) return waiting;
  const Result<ConvolutionParts> parts = convolutionPartsOf(graph, node, *op);
  if (!parts) return refuse("{}", parts.error().message);

  const nn::Conv conv{withAutoPad(parts->window, parts->autoPad, parts->spatialInput),
                      parts->groups};
  if (const Result<Types> types = conv.infer(graph.operands(node), 1); !types) {
    return refuse("{}", types.error().message);
  }
  PatchBuilder patch(graph, node);
  patch.replace(node.output(), patch.rewrite(conv, node.inputs));
  return patch.finish(Claim::Exact, "'{}' is now one layer with {}, padded by [{}].", node.name,
                      mergedOperandsText(graph, node), listText(conv.window.onnxPads()));
}

}  // namespace lowerdeck
