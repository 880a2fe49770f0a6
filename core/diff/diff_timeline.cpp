#include "core/diff/diff_timeline.h"

#include <unordered_set>

namespace lowerdeck {
namespace {

// The second graph's ids move past the first's.
NodeId movedId(const GraphDiff& diff, NodeId id) {
  return NodeId{diff.first.ids().nodes + static_cast<int32_t>(id)};
}

ValueId movedId(const GraphDiff& diff, ValueId id) {
  return id == ValueId::None ? id : ValueId{diff.first.ids().values + static_cast<int32_t>(id)};
}

std::vector<Port> movedPorts(const GraphDiff& diff, std::vector<Port> ports) {
  for (Port& port : ports) port.value = movedId(diff, port.value);
  return ports;
}

// A lowered graph's nodes name sources, which this timeline lacks.
Graph asOwnSource(const Graph& graph) {
  Patch patch{.ids = graph.ids()};
  for (const Node* node : graph.nodes()) {
    auto copy = std::make_shared<Node>(*node);
    copy->sources = {node->id};
    patch.rewired.push_back(std::move(copy));
  }
  return graph.apply(patch);
}

void replaceValues(const GraphDiff& diff, Patch& patch) {
  for (const Value* value : diff.first.values()) patch.droppedValues.push_back(value->id);
  for (const Value* value : diff.second.values()) {
    patch.values.push_back(std::make_shared<Value>(
        Value{movedId(diff, value->id), value->name, value->type, value->constant}));
  }
  patch.inputs = movedPorts(diff, diff.second.inputs());
  patch.outputs = movedPorts(diff, diff.second.outputs());
}

void replaceNodes(const GraphDiff& diff, const Graph& first, Patch& patch) {
  std::unordered_set<NodeId> changed;
  for (const DiffEntry& entry : diff.entries) {
    if (entry.status() == DiffStatus::Changed) changed.insert(entry.either().node);
  }
  std::unordered_set<NodeId> kept;
  for (const Node* original : diff.second.nodes()) {
    auto node = std::make_shared<Node>(*original);
    for (ValueIds* ids : {&node->inputs, &node->outputs, &node->captures}) {
      for (ValueId& id : *ids) id = movedId(diff, id);
    }
    const auto partner = diff.firstNodeOf.find(original->id);
    const bool isMatched = partner != diff.firstNodeOf.end();
    node->id = isMatched ? partner->second : movedId(diff, original->id);
    node->sources.assign(isMatched ? 1 : 0, node->id);
    if (!isMatched || changed.contains(node->id)) {
      patch.added.push_back(std::move(node));
      continue;
    }
    node->name = first.node(node->id).name;  // Another name would be drawn as a change.
    kept.insert(node->id);
    patch.rewired.push_back(std::move(node));
  }
  for (const Node* node : first.nodes()) {
    if (!kept.contains(node->id)) patch.removed.push_back(first.shareNode(node->id));
  }
}

}  // namespace

Timeline timelineOf(const GraphDiff& diff) {
  Timeline timeline(asOwnSource(diff.first));
  Patch patch{.claim = Claim::Edit,
              .reason = summaryOf(diff) + ".",
              .ids = {diff.first.ids().nodes + diff.second.ids().nodes,
                      diff.first.ids().values + diff.second.ids().values}};
  replaceValues(diff, patch);
  replaceNodes(diff, timeline.source(), patch);
  timeline.beginPass({"diff", "Differences", "Differences"});
  timeline.append({{"diff", "Differences", "Differences"}, std::move(patch)});
  return timeline;
}

NodeId timelineNodeOf(const GraphDiff& diff, const DiffEntry& entry) {
  const NodeId node = entry.either().node;
  return entry.first || node == NodeId::None ? node : movedId(diff, node);
}

}  // namespace lowerdeck
