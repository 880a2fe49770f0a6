#include "core/base/text.h"
#include "core/graph/patch_builder.h"
#include "core/rules/remove_casts/rules.h"

namespace lowerdeck {

// Applies the two cast rules throughout the bodies of an If, Loop or Scan, as one step.
Outcome removeCastsInBodies(const Graph& graph, const Node& node) {
  std::vector<Body> bodies = node.bodies;
  IdCounters ids = graph.ids();
  int64_t changed = 0;
  for (Body& body : bodies) {
    Graph inner = body.graph->apply(Patch{.ids = ids});  // Ids are model-wide.
    for (const Node* original : body.graph->executionOrder()) {
      for (const auto rule : {removeNeedlessCast, resolveCastLike, removeCastsInBodies}) {
        const Node* current = inner.findNode(original->id);
        const Outcome outcome = current ? rule(inner, *current) : noMatch();
        if (!outcome.patch) continue;
        inner = inner.apply(*outcome.patch);
        ++changed;
      }
    }
    ids = inner.ids();
    body.graph = std::make_shared<const Graph>(std::move(inner));
  }
  if (changed == 0) return noMatch();

  PatchBuilder patch(graph, node);
  patch.setBodies(std::move(bodies), ids);
  return patch.finish(Claim::Exact, "Removed or resolved casts at {} inside '{}'.",
                      countText(changed, "node"), node.name);
}

}  // namespace lowerdeck
