#include "core/graph/patch_builder.h"
#include "core/ops/onnx/onnx_op.h"
#include "core/rules/tidy/rules.h"

namespace lowerdeck {

// Flatten, Squeeze or Unsqueeze  =>  Reshape, so that later rules need to know only that
Outcome spellAsReshape(const Graph& graph, const Node& node) {
  const OnnxOp* op = matchOnnx(node);
  if (!op || (op->type != "Flatten" && op->type != "Squeeze" && op->type != "Unsqueeze") ||
      !node.hasInput(0) || !graph.type(node.output()).hasStaticShape()) {
    return noMatch();
  }
  const Shape& shape = graph.shape(node.output());
  PatchBuilder patch(graph, node);
  patch.replace(node.output(), addReshape(patch, node.input(0), shape));
  return patch.finish(Claim::Exact, "The {} '{}' is a Reshape to {}.", op->type, node.name,
                      shapeText(shape));
}

}  // namespace lowerdeck
