#include "core/edit/source_places.h"

#include <algorithm>

#include "core/edit/draft.h"
#include "core/rewrite/lineage.h"

namespace lowerdeck {

std::vector<NodeId> sourceNodesOf(const Timeline& timeline, const Node& node) {
  std::vector<NodeId> nodes = node.sources;
  std::erase_if(nodes, [&](NodeId id) { return !timeline.edited().findNode(id); });
  std::ranges::stable_partition(nodes, [&](NodeId id) { return id == node.id; });
  return nodes;
}

ValueId sourceTensorOf(const Timeline& timeline, ValueId value) {
  const std::optional<Derivation> trace = traceTo(timeline, value, timeline.edited());
  return trace ? trace->from : ValueId::None;
}

ValueIds outputsWhenCutAt(const Graph& graph, ValueId tensor) {
  const std::set<ValueId> following = valuesFrom(graph, {tensor});
  ValueIds outputs;
  for (const Port& port : graph.outputs()) {
    const ValueId kept = following.contains(port.value) ? tensor : port.value;
    if (std::ranges::count(outputs, kept) == 0) outputs.push_back(kept);
  }
  return outputs;
}

}  // namespace lowerdeck
