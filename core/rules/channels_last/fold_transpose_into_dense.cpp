#include "core/graph/patch_builder.h"
#include "core/ops/nn/dense.h"
#include "core/ops/onnx/parameters.h"
#include "core/rules/channels_last/rules.h"
#include "core/rules/fuse/layer.h"

namespace lowerdeck {

// Transpose -> Reshape to [batch, features] -> Dense  =>  Reshape -> Dense with reordered weights
Outcome foldTransposeIntoDense(const Graph& graph, const Node& node, SharedWeights sharing) {
  const Node* flatten = graph.producer(node.input(0));
  if (!node.as<nn::Dense>() || !matchOnnx(flatten, "Reshape")) return noMatch();
  const Node* transpose = graph.producer(flatten->input(0));
  if (!matchOnnx(transpose, "Transpose") || !graph.type(transpose->output()).hasStaticShape()) {
    return noMatch();
  }
  const Permutation permutation = TRY(permutationOf(graph, *transpose));
  Shape unfolded = graph.shape(transpose->output());
  const Shape& weights = graph.shape(node.input(1));
  if (permutation[0] != 0 || graph.shape(flatten->output()) != Shape{unfolded[0], weights[1]}) {
    return noMatch();
  }
  const std::string copyNote = TRY(permissionToChangeWeights(graph, node, sharing));

  // A filter's weights lie like one sample of the Transpose's output.
  unfolded[0] = weights[0];
  PatchBuilder patch(graph, node);
  patch.relyOn(*transpose);
  if (!graph.soleUser(flatten->output())) patch.relyOn(*flatten);
  ValueIds inputs = node.inputs;
  inputs[0] = addReshape(patch, transpose->input(0), graph.shape(flatten->output()));
  inputs[1] = addReshape(
      patch, addTranspose(patch, addReshape(patch, inputs[1], unfolded), inverseOf(permutation)),
      weights);
  patch.replace(node.output(), patch.rewrite(node.op, inputs));
  return patch.finish(
      Claim::Rounding,
      "Reordered the {} weights of each filter of '{}', so that it reads {} without a Transpose{}.",
      weights[1], node.name, shapeText(graph.shape(transpose->input(0))), copyNote);
}

}  // namespace lowerdeck
