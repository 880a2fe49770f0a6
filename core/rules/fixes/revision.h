#pragma once

#include <map>
#include <set>

#include "core/graph/builder.h"
#include "core/graph/outcome.h"

namespace lowerdeck {

// Builds a patch that changes several nodes at once, each of which keeps its id, its name and its
// outputs. PatchBuilder keeps those of one node only.
class Revision : public Builder {
 public:
  Revision(const Graph& graph, const Node& subject);

  // The node's next version, to change in place.
  Node& revise(NodeId id);
  // Gives an input of the node a new constant of this type, named like the one before.
  ValueId setConstant(NodeId id, size_t input, Constant constant, const std::string& role);
  // Adds a node that is named after `owner` and came from the same source nodes.
  ValueId addFor(const Node& owner, const Op& op, const ValueIds& inputs);
  void remove(NodeId id) { removed_.insert(id); }
  // Names a node that stays as it is, but that the step check must run.
  void relyOn(NodeId id) { patch_.reliedOn.push_back(id); }
  // Names a value that is to hold what it held.
  void preserve(ValueId id) { patch_.replacements.push_back({id, id}); }
  void setOutputs(std::vector<Port> outputs) { patch_.outputs = std::move(outputs); }

  Outcome finish(Claim claim, std::string reason);

 private:
  void dropUnread();

  std::map<NodeId, Node> revised_;
  std::set<NodeId> removed_;
  Patch patch_;
};

}  // namespace lowerdeck
