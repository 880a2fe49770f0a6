#include "core/base/text.h"
#include "core/graph/patch_builder.h"
#include "core/ops/onnx/parameters.h"
#include "core/rules/channels_last/rearrangement.h"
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

// Transposes with Reshapes between them  =>  Reshape -> at most one Transpose -> Reshape
Outcome mergeRearrangements(const Graph& graph, const Node& node) {
  constexpr size_t kMostAxes = 5;
  if (!matchOnnx(node, "Transpose")) return noMatch();
  const std::vector<const Node*> movers = moversBefore(graph, node.output());
  int64_t saved = 0;
  bool areOwn = true;  // Nothing else reads them.
  for (size_t count = 1; count <= movers.size(); ++count) {
    const Node& first = *movers[count - 1];
    areOwn = areOwn && (count == 1 || graph.soleUser(first.output()));
    if (!matchOnnx(first, "Transpose")) continue;
    saved += areOwn ? 1 : 0;
    const std::optional<Rearrangement> all =
        combined(transposesOf(graph, std::span(movers).first(count)));
    if (!all || all->shape.size() > kMostAxes || saved <= (all->movesElements() ? 1 : 0)) continue;

    PatchBuilder patch(graph, node);
    for (const Node* earlier : std::span(movers).subspan(1, count - 1)) patch.relyOn(*earlier);
    ValueId moved = first.input(0);
    if (all->movesElements())
      moved = addTranspose(patch, addReshape(patch, moved, all->shape), all->permutation);
    patch.replace(node.output(), addReshape(patch, moved, graph.shape(node.output())));
    return patch.finish(Claim::Exact, "The way from {} to {}, through '{}' and '{}', needs {}.",
                        shapeText(graph.shape(first.input(0))),
                        shapeText(graph.shape(node.output())), first.name, node.name,
                        all->movesElements() ? "only one Transpose" : "no Transpose");
  }
  return noMatch();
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
