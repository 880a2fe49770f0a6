#pragma once

#include <map>

#include "core/graph/graph.h"

namespace lowerdeck {

// Both branches of an If lie in one graph, so that every pass reaches them. A file must run only
// one. This finds the nodes that only one branch needs, for the writers to nest them.
class Branches {
 public:
  // The If and its branch: 0 for true, 1 for false. The default is the graph itself.
  using Scope = std::pair<NodeId, size_t>;
  static constexpr Scope kTop{NodeId::None, 0};

  Branches(const Graph& graph, const std::vector<Port>& outputs);

  // In execution order, without those of the Ifs among them.
  std::vector<const Node*> nodesOf(Scope scope) const;
  // What an If's branches read from outside, other than constants.
  ValueIds capturesOf(const Node& node) const;
  static ValueIds resultsOf(const Node& node, size_t branch);

 private:
  const Graph& graph_;
  std::map<Scope, std::vector<const Node*>> nodes_;
};

}  // namespace lowerdeck
