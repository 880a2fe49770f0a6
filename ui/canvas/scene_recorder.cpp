#include "ui/canvas/scene_recorder.h"

#include <set>
#include <tuple>

#include "ui/models/operand_text.h"

namespace lowerdeck {

SceneRecorder::SceneRecorder(Graph graph, int64_t state) : graph_(std::move(graph)), state_(state) {
  recordInputs();
  const std::vector<const Node*> nodes = graph_.nodes();
  for (const Node* node : nodes) addItem(node->id);
  for (const Node* node : nodes) recordNode(*node, /*rewritten=*/true);
  recordOutputs();
}

void SceneRecorder::apply(const Patch& patch) {
  graph_ = graph_.apply(patch);
  ++state_;
  for (const NodePtr& node : patch.removed) {
    if (!graph_.findNode(node->id)) retire(scene_.itemOfNode.at(node->id));
  }
  for (const NodePtr& node : patch.added) {
    if (!scene_.itemOfNode.contains(node->id)) addItem(node->id);
  }

  ValueIds touched;
  for (const auto& value : patch.values) touched.push_back(value->id);
  for (const NodePtr& node : patch.added) {
    touched.insert(touched.end(), node->outputs.begin(), node->outputs.end());
  }
  std::erase(touched, ValueId::None);
  std::set<NodeId> readers;
  for (const NodePtr& node : patch.rewired) readers.insert(node->id);
  for (const ValueId value : touched) {
    const std::span<const NodeId> users = graph_.users(value);
    readers.insert(users.begin(), users.end());
  }

  const auto isInput = [this](ValueId value) { return itemOfInput_.contains(value); };
  if (patch.inputs || std::ranges::any_of(touched, isInput)) recordInputs();
  for (const NodePtr& node : patch.added) recordNode(*node, /*rewritten=*/true);
  for (const NodeId reader : readers) recordNode(graph_.node(reader), /*rewritten=*/false);
  const auto isOutput = [this](ValueId value) { return graph_.isOutput(value); };
  if (patch.outputs || std::ranges::any_of(touched, isOutput)) recordOutputs();
}

int SceneRecorder::addItem(NodeId node) {
  const int item = static_cast<int>(scene_.items.size());
  scene_.items.push_back({node, {state_}});
  edgesInto_.emplace_back();
  if (node != NodeId::None) scene_.itemOfNode[node] = item;
  return item;
}

void SceneRecorder::retire(int item) {
  scene_.items[item].life.end = state_;
  recordReads(item, {});
}

void SceneRecorder::recordCard(int item, Card card, bool rewritten) {
  std::vector<SceneItem::Version>& versions = scene_.items[item].versions;
  if (rewritten || versions.empty() || versions.back().card != card) {
    versions.push_back({state_, std::move(card)});
  }
}

void SceneRecorder::recordNode(const Node& node, bool rewritten) {
  const int item = scene_.itemOfNode.at(node.id);
  recordCard(item, cardOf(graph_, node), rewritten);
  recordReads(item, node.reads());
}

// Null for a constant, which is drawn inside its reader.
std::optional<SceneEdge> SceneRecorder::edgeFor(ValueId value, int reader) const {
  drawing::Edge ends{.to = reader};
  if (const Node* producer = graph_.producer(value)) {
    ends.from = scene_.itemOfNode.at(producer->id);
    ends.port =
        static_cast<int>(std::ranges::find(producer->outputs, value) - producer->outputs.begin());
  } else if (const auto input = itemOfInput_.find(value); input != itemOfInput_.end()) {
    ends.from = input->second;
  } else {
    return std::nullopt;
  }
  const TensorType& type = graph_.type(value);
  return SceneEdge{ends, briefTypeText(type), type.quant.has_value(), {state_}};
}

void SceneRecorder::recordReads(int item, const ValueIds& reads) {
  const auto keyOf = [](const SceneEdge& edge) {
    return std::tuple(edge.ends.from, edge.ends.port, edge.label, edge.quantized);
  };
  std::map<decltype(keyOf({})), int> stale;
  for (const int edge : edgesInto_[item]) stale[keyOf(scene_.edges[edge])] = edge;
  edgesInto_[item].clear();
  for (const ValueId value : std::set(reads.begin(), reads.end())) {
    std::optional<SceneEdge> edge = edgeFor(value, item);
    if (!edge) continue;
    if (const auto same = stale.extract(keyOf(*edge))) {
      edgesInto_[item].push_back(same.mapped());
    } else {
      edgesInto_[item].push_back(static_cast<int>(scene_.edges.size()));
      scene_.edges.push_back(std::move(*edge));
    }
  }
  for (const auto& [key, edge] : stale) scene_.edges[edge].life.end = state_;
}

void SceneRecorder::recordPorts(const std::vector<Port>& ports, PortItems& items) {
  PortItems stale = std::exchange(items, {});
  for (const Port& port : ports) {
    if (items.contains(port.name)) continue;
    const auto known = stale.extract(port.name);
    items[port.name] = known ? known.mapped() : addItem(NodeId::None);
    recordCard(items[port.name], cardOf(graph_, port), /*rewritten=*/false);
  }
  for (const auto& [name, item] : stale) retire(item);
}

void SceneRecorder::recordInputs() {
  recordPorts(graph_.inputs(), inputItems_);
  itemOfInput_.clear();
  for (const Port& port : graph_.inputs()) itemOfInput_[port.value] = inputItems_.at(port.name);
}

void SceneRecorder::recordOutputs() {
  recordPorts(graph_.outputs(), outputItems_);
  for (const Port& port : graph_.outputs()) recordReads(outputItems_.at(port.name), {port.value});
}

}  // namespace lowerdeck
