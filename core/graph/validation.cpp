#include <algorithm>
#include <unordered_set>

#include "core/graph/graph.h"
#include "core/graph/limits.h"

namespace lowerdeck {
namespace {

Result<void> checkNoCycle(const Graph& graph) {
  const std::vector<const Node*> order = graph.executionOrder();
  if (std::ssize(order) == graph.nodeCount()) return {};

  // Every node that is left reads from another one that is left; walking back must come round.
  std::unordered_set<const Node*> stuck;
  for (const Node* node : graph.nodes()) stuck.insert(node);
  for (const Node* node : order) stuck.erase(node);
  const Node* node = *std::ranges::min_element(stuck, {}, &Node::id);
  for (std::unordered_set<const Node*> seen; seen.insert(node).second;) {
    for (const ValueId read : node->reads()) {
      if (!stuck.contains(graph.producer(read))) continue;
      node = graph.producer(read);
      break;
    }
  }
  return fail("node '{}' depends on its own output; the graph has a cycle.", node->name);
}

}  // namespace

Result<void> validate(const Graph& graph) {
  TRY(checkNodeCount(graph.nodeCount()));
  std::unordered_set<ValueId> defined(graph.captures().begin(), graph.captures().end());
  for (const Port& port : graph.inputs()) defined.insert(port.value);
  for (const Value* value : graph.values()) {
    TRY(checkRank(std::ssize(value->type.shape)).context("tensor '{}'", value->name));
    if (value->constant) defined.insert(value->id);
  }
  const auto label = [&](ValueId id) {
    return graph.findValue(id) ? graph.value(id).name : fmt::format("#{}", static_cast<int>(id));
  };

  for (const Node* node : graph.nodes()) {
    for (const ValueId output : node->outputs) {
      if (output != ValueId::None && (!graph.findValue(output) || !defined.insert(output).second)) {
        return fail("node '{}' writes '{}', which already has a source.", node->name,
                    label(output));
      }
    }
  }
  for (const Node* node : graph.nodes()) {
    for (const ValueId read : node->reads()) {
      if (!defined.contains(read)) {
        return fail("node '{}' reads '{}', which no node, input or constant provides.", node->name,
                    label(read));
      }
    }
  }
  for (const Port& port : graph.outputs()) {
    if (!defined.contains(port.value)) return fail("nothing provides the output '{}'.", port.name);
  }
  return checkNoCycle(graph);
}

bool hasFreeShapes(const Graph& graph) {
  return std::ranges::any_of(graph.values(),
                             [](const Value* value) { return !value->type.hasStaticShape(); });
}

}  // namespace lowerdeck
