#include "core/base/text.h"
#include "core/graph/patch_builder.h"
#include "core/ops/onnx/parameters.h"
#include "core/rules/channels_last/rules.h"

namespace lowerdeck {

// Transpose -> Transpose  =>  one Transpose, or none
Outcome mergeTransposes(const Graph& graph, const Node& node) {
  const Node* first = graph.producer(node.input(0));
  if (!matchOnnx(node, "Transpose") || !matchOnnx(first, "Transpose")) return noMatch();
  const Permutation earlier = TRY(permutationOf(graph, *first));
  const Permutation both = composed(earlier, TRY(permutationOf(graph, node)));

  PatchBuilder patch(graph, node);
  patch.relyOn(*first);
  patch.replace(node.output(), addTranspose(patch, first->input(0), both));
  if (isIdentity(both)) {
    return patch.finish(Claim::Exact, "Removed '{}': it only undoes '{}'.", node.name, first->name);
  }
  return patch.finish(Claim::Exact, "'{}' and '{}' are now one Transpose by [{}].", first->name,
                      node.name, listText(both));
}

// Reshape -> Reshape  =>  one Reshape, or none
Outcome mergeReshapes(const Graph& graph, const Node& node) {
  const Node* first = graph.producer(node.input(0));
  if (!matchOnnx(node, "Reshape") || !matchOnnx(first, "Reshape") ||
      !graph.type(node.output()).hasStaticShape()) {
    return noMatch();
  }
  const Shape& shape = graph.shape(node.output());
  PatchBuilder patch(graph, node);
  patch.relyOn(*first);
  patch.replace(node.output(), addReshape(patch, first->input(0), shape));
  return patch.finish(Claim::Exact, "'{}' now goes straight from {} to {}, without '{}'.",
                      node.name, shapeText(graph.shape(first->input(0))), shapeText(shape),
                      first->name);
}

}  // namespace lowerdeck
