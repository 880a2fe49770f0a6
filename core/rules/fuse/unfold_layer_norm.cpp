#include "core/base/text.h"
#include "core/graph/patch_builder.h"
#include "core/ops/nn/layer_norm.h"
#include "core/ops/onnx/onnx_op.h"
#include "core/rules/fuse/rules.h"

namespace lowerdeck {

// Reshape that merges the last axes -> LayerNorm over them -> Reshape back
//   =>  LayerNorm over those axes
// Without the reshapes, an instance normalization can follow its convolution to channels last.
Outcome unfoldLayerNorm(const Graph& graph, const Node& node) {
  const Node* norm = graph.producer<nn::LayerNorm>(node.input(0));
  if (!matchOnnx(node, "Reshape") || !norm || norm->inputs.size() > 1 ||
      !graph.soleUser(norm->output())) {
    return noMatch();
  }
  const Node* fold = graph.producer(norm->input(0));
  const Shape& shape = graph.shape(node.output());
  if (!matchOnnx(fold, "Reshape") || !graph.type(node.output()).hasStaticShape() ||
      graph.shape(fold->input(0)) != shape) {
    return noMatch();
  }
  nn::LayerNorm unfolded = *norm->as<nn::LayerNorm>();
  const Shape& folded = graph.shape(norm->output());
  const int64_t last = std::ssize(folded) - 1;
  if (unfolded.axes != Ints{last} || std::ssize(shape) <= last ||
      !std::equal(folded.begin(), folded.end() - 1, shape.begin())) {
    return noMatch();
  }
  for (int64_t axis = last + 1; axis < std::ssize(shape); ++axis) unfolded.axes.push_back(axis);

  PatchBuilder patch(graph, *norm);
  if (!graph.soleUser(fold->output())) patch.relyOn(*fold);
  patch.replace(node.output(), patch.rewrite(unfolded, {fold->input(0)}));
  return patch.finish(Claim::Rounding,
                      "'{}' now normalizes axes [{}] of {} itself, without two reshapes.",
                      norm->name, listText(unfolded.axes), shapeText(shape));
}

}  // namespace lowerdeck
