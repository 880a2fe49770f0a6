#include "core/rewrite/lineage.h"

#include <algorithm>

namespace lowerdeck {

std::vector<std::string> sourceNamesOf(const Timeline& timeline, const Node& node) {
  std::vector<std::string> names;
  names.reserve(node.sources.size());
  for (const NodeId source : node.sources) names.push_back(timeline.sourceName(source));
  return names;
}

std::vector<NodeId> counterpartsIn(const Graph& graph, const Node& node) {
  if (graph.findNode(node.id)) return {node.id};
  std::vector<NodeId> counterparts;
  for (const Node* other : graph.nodes()) {
    if (std::ranges::find_first_of(other->sources, node.sources) != other->sources.end()) {
      counterparts.push_back(other->id);
    }
  }
  return counterparts;
}

std::optional<Derivation> traceTo(const Timeline& timeline, ValueId value, const Graph& graph) {
  Derivation trace{.from = value};
  while (!graph.findValue(trace.from)) {
    const Value* known = timeline.findValue(trace.from);
    if (!known || !known->derivation) return std::nullopt;
    trace = {known->derivation->from, composed(known->derivation->permutation, trace.permutation)};
  }
  return trace;
}

}  // namespace lowerdeck
