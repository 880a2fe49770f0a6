#include "core/graph/patch_builder.h"
#include "core/rules/tidy/rules.h"

namespace lowerdeck {

// A node whose outputs nothing reads  =>  nothing
Outcome removeDeadNode(const Graph& graph, const Node& node) {
  if (std::ranges::any_of(node.outputs, [&](ValueId id) { return graph.useCount(id) > 0; })) {
    return noMatch();
  }
  PatchBuilder patch(graph, node);
  patch.remove(node);
  return patch.finish(Claim::Exact, "Removed '{}': no output of the model depends on it.",
                      node.name);
}

}  // namespace lowerdeck
