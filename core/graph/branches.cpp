#include "core/graph/branches.h"

#include <algorithm>
#include <ranges>
#include <set>
#include <unordered_map>

namespace lowerdeck {

Branches::Branches(const Graph& graph, const std::vector<Port>& outputs) : graph_(graph) {
  // For each node, the scopes from the outermost to the innermost one that holds all its readers.
  using Path = std::vector<Scope>;
  std::unordered_map<NodeId, Path> paths;
  const auto read = [&](ValueId id, const Path& reader) {
    const Node* producer = graph.producer(id);
    if (!producer) return;
    Path& path = paths.try_emplace(producer->id, reader).first->second;
    path.erase(std::ranges::mismatch(path, reader).in1, path.end());
  };
  for (const Port& port : outputs) read(port.value, {});

  const std::vector<const Node*> order = graph.executionOrder();
  for (const Node* node : order | std::views::reverse) {
    const Path path = paths[node->id];
    if (!node->traits().branches) {
      for (const ValueId id : node->reads()) read(id, path);
      continue;
    }
    read(node->input(0), path);
    for (const size_t branch : {0, 1}) {
      Path inner = path;
      inner.emplace_back(node->id, branch);
      for (const ValueId id : resultsOf(*node, branch)) read(id, inner);
    }
  }
  for (const Node* node : order)
    nodes_[paths[node->id].empty() ? kTop : paths[node->id].back()].push_back(node);
}

std::vector<const Node*> Branches::nodesOf(Scope scope) const {
  return nodes_.contains(scope) ? nodes_.at(scope) : std::vector<const Node*>();
}

ValueIds Branches::capturesOf(const Node& node) const {
  std::set<ValueId> read(node.inputs.begin() + 1, node.inputs.end());
  std::set<ValueId> made;
  for (const size_t branch : {0, 1}) {
    for (const Node* inner : nodesOf({node.id, branch})) {
      ValueIds reads = inner->traits().branches ? capturesOf(*inner) : inner->reads();
      if (inner->traits().branches) reads.push_back(inner->input(0));
      read.insert(reads.begin(), reads.end());
      made.insert(inner->outputs.begin(), inner->outputs.end());
    }
  }
  std::erase_if(read, [&](ValueId id) { return made.contains(id) || graph_.constant(id); });
  return {read.begin(), read.end()};
}

ValueIds Branches::resultsOf(const Node& node, size_t branch) {
  const std::span results =
      std::span(node.inputs).subspan(1 + branch * node.outputs.size(), node.outputs.size());
  return {results.begin(), results.end()};
}

}  // namespace lowerdeck
