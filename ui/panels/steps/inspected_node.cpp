#include "ui/panels/steps/inspected_node.h"

#include "core/rewrite/lineage.h"

namespace lowerdeck {
namespace {

// Of several nodes that were merged, the one that is most like the result.
NodePtr forebearOf(const Graph& before, const Node& merged, OpCategory category) {
  Node stranger = merged;
  stranger.id = NodeId::None;
  for (const NodeId id : counterpartsIn(before, stranger)) {
    if (before.describe(before.node(id)).category == category) return before.shareNode(id);
  }
  return nullptr;
}

NodePtr firstOf(const Graph& graph, const std::vector<NodeId>& nodes) {
  return nodes.empty() ? nullptr : graph.shareNode(nodes.front());
}

std::pair<NodePtr, NodePtr> focusOfStep(const Document& document) {
  const Graph& before = document.graphBefore();
  const Graph& after = document.graphAfter();
  const Patch& patch = document.timeline().step(document.cursor().index).patch;
  NodePtr old = before.shareNode(patch.focus);
  NodePtr fresh = after.shareNode(patch.focus);
  if (!fresh && old && !patch.added.empty()) fresh = patch.added.back();
  if (!old || !fresh) return {old, fresh};
  const OpCategory category = after.describe(*fresh).category;
  if (before.describe(*old).category == category) return {old, fresh};
  const NodePtr forebear = forebearOf(before, *fresh, category);
  return {forebear ? forebear : old, fresh};
}

bool isSame(const NodeState& a, const NodeState& b) {
  const auto sameValue = [&](ValueId id) { return a.graph.findValue(id) == b.graph.findValue(id); };
  return a.node == b.node && std::ranges::all_of(a.node->inputs, sameValue) &&
         std::ranges::all_of(a.node->outputs, sameValue);
}

}  // namespace

std::optional<InspectedNode> inspectedNodeOf(const Document& document) {
  if (!document.isOpen()) return std::nullopt;
  const Cursor& cursor = document.cursor();
  NodeState before{document.conversion(), document.graphBefore()};
  NodeState after{document.conversion(), document.graphAfter()};
  before.node = firstOf(before.graph, document.selectedIn(before.graph));
  after.node = firstOf(after.graph, document.selectedIn(after.graph));
  // Of the nodes that were merged into it, the result is to be held against its own earlier self.
  if (after.node && before.graph.findNode(after.node->id))
    before.node = before.graph.shareNode(after.node->id);
  bool inBody = false;
  if (!before.node && !after.node && document.selection() != NodeId::None) {
    for (NodeState* state : {&before, &after}) {
      const Graph* body = bodyHolding(state->graph, document.selection());
      if (!body) continue;
      *state = {document.conversion(), *body, body->shareNode(document.selection())};
      inBody = true;
    }
  }
  if (!before.node && !after.node && cursor.kind == Cursor::Kind::Step) {
    std::tie(before.node, after.node) = focusOfStep(document);
  }
  if (!before.node && !after.node) return std::nullopt;
  if (!after.node) return InspectedNode{std::nullopt, before, cursor.before, inBody};
  if (!before.node || isSame(before, after))
    return InspectedNode{std::nullopt, after, cursor.after, inBody};
  return InspectedNode{before, after, cursor.after, inBody, cursor.before};
}

}  // namespace lowerdeck
