#include "core/rules/fixes/revision.h"

#include <algorithm>

namespace lowerdeck {

Revision::Revision(const Graph& graph, const Node& subject) : Builder(graph, subject.name) {
  patch_.subject = subject.name;
  patch_.focus = subject.id;
}

Node& Revision::revise(NodeId id) {
  removed_.insert(id);
  return revised_.try_emplace(id, graph_.node(id)).first->second;
}

ValueId Revision::setConstant(NodeId id, size_t input, Constant constant, const std::string& role) {
  Node& node = revise(id);
  const ValueId fresh = this->constant(std::move(constant));
  setName(fresh, node.hasInput(input) ? value(node.input(input)).name : node.name + "." + role);
  node.inputs.resize(std::max(node.inputs.size(), input + 1), ValueId::None);
  return node.inputs[input] = fresh;
}

ValueId Revision::addFor(const Node& owner, const Op& op, const ValueIds& inputs) {
  baseName_ = owner.name;
  const ValueId output = add(op, inputs);
  nodes_.back().sources = owner.sources;
  nodes_.back().position = owner.position;
  return output;
}

Outcome Revision::finish(Claim claim, std::string reason) {
  for (auto& [id, node] : revised_) nodes_.push_back(std::move(node));
  dropUnread();
  for (const NodeId id : removed_) patch_.removed.push_back(graph_.shareNode(id));
  for (Node& node : nodes_) patch_.added.push_back(std::make_shared<Node>(std::move(node)));
  for (auto& [id, value] : values_) {
    patch_.values.push_back(std::make_shared<Value>(std::move(value)));
  }
  std::erase_if(patch_.reliedOn, [&](NodeId id) { return removed_.contains(id); });
  patch_.claim = claim;
  patch_.reason = std::move(reason);
  patch_.ids = ids_;
  Outcome outcome;
  outcome.patch = std::move(patch_);
  return outcome;
}

// The outputs of nodes that go for good, and the constants that only old versions read.
void Revision::dropUnread() {
  std::set<ValueId> dropped;
  const auto isRemoved = [&](NodeId id) { return removed_.contains(id); };
  for (const NodeId id : removed_) {
    const Node& node = graph_.node(id);
    dropped.insert(node.outputs.begin(), node.outputs.end());
    for (const ValueId read : node.reads()) {
      if (graph_.constant(read) && !graph_.isOutput(read) &&
          std::ranges::all_of(graph_.users(read), isRemoved)) {
        dropped.insert(read);
      }
    }
  }
  for (const Node& node : nodes_) {
    for (const ValueId read : node.reads()) dropped.erase(read);
    for (const ValueId output : node.outputs) dropped.erase(output);
  }
  patch_.droppedValues.assign(dropped.begin(), dropped.end());
}

}  // namespace lowerdeck
