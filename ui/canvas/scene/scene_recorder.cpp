#include "ui/canvas/scene/scene_recorder.h"

#include <set>
#include <tuple>
#include <utility>

#include "ui/models/operand_text.h"

namespace lowerdeck {

SceneRecorder::SceneRecorder(Graph graph, int64_t state) : graph_(std::move(graph)), state_(state) {
  recordGraph([](NodeId) { return false; });
}

void SceneRecorder::jumpTo(Graph graph, int64_t state,
                           const std::function<bool(NodeId)>& wasRewritten) {
  const Graph old = std::exchange(graph_, std::move(graph));
  state_ = state;
  for (const Node* node : old.nodes()) {
    if (!graph_.findNode(node->id)) dismiss(node->id);
  }
  recordGraph(wasRewritten);
}

void SceneRecorder::recordGraph(const std::function<bool(NodeId)>& wasRewritten) {
  recordInputs();
  const std::vector<const Node*> nodes = graph_.nodes();
  for (const Node* node : nodes) admit(*node);
  for (const Node* node : nodes) recordNode(*node, wasRewritten(node->id));
  recordOutputs();
}

void SceneRecorder::apply(const Patch& patch) {
  graph_.advance(patch);
  ++state_;
  for (const NodePtr& node : patch.removed) {
    if (!graph_.findNode(node->id)) dismiss(node->id);
  }
  for (const NodePtr& node : patch.added) admit(*node);

  ValueIds touched;
  for (const auto& value : patch.values) touched.push_back(value->id);
  for (const NodePtr& node : patch.added) {
    touched.insert(touched.end(), node->outputs.begin(), node->outputs.end());
  }
  // A cut makes an input of a value that is otherwise as it was.
  for (const Port& port : patch.inputs.value_or(std::vector<Port>())) touched.push_back(port.value);
  for (const auto& [index, port] : patch.changedInputs) touched.push_back(port.value);
  std::erase(touched, ValueId::None);
  std::set<NodeId> readers;
  for (const NodePtr& node : patch.rewired) readers.insert(node->id);
  for (const ValueId value : touched) {
    const std::span<const NodeId> users = graph_.users(value);
    readers.insert(users.begin(), users.end());
  }

  const auto isInput = [this](ValueId value) { return itemOfInput_.contains(value); };
  if (patch.inputs || !patch.changedInputs.empty() || std::ranges::any_of(touched, isInput))
    recordInputs();
  for (const NodePtr& node : patch.added) recordNode(*node, /*rewritten=*/true);
  for (const NodeId reader : readers) recordNode(graph_.node(reader), /*rewritten=*/false);
  if (patch.outputs) return recordOutputs();
  std::set<size_t> outputs;
  for (const auto& [index, port] : patch.changedOutputs) outputs.insert(index);
  for (const ValueId value : touched)
    std::ranges::copy(graph_.outputsWith(value), std::inserter(outputs, outputs.end()));
  for (const size_t index : outputs) {
    const Port& port = graph_.outputs()[index];
    recordCard(outputItems_.at(port.name), cardOf(graph_, port), {}, /*rewritten=*/false);
    recordReads(outputItems_.at(port.name), {port.value});
  }
}

int SceneRecorder::addItem(NodeId node) {
  const int item = static_cast<int>(scene_.items.size());
  scene_.items.push_back({node, {state_}});
  edgesInto_.emplace_back();
  if (node != NodeId::None) scene_.itemOfNode[node] = item;
  return item;
}

// Gives a node an item, unless it has one or is drawn inside its readers.
void SceneRecorder::admit(const Node& node) {
  const bool isConstant = isConstantNode(&node);
  if (inlined_.contains(node.id)) {
    if (isConstant) return;
    inlined_.erase(node.id);
  } else if (scene_.itemOfNode.contains(node.id)) {
    return;
  } else if (isConstant && !graph_.users(node.output()).empty() &&
             !graph_.isOutput(node.output())) {
    inlined_.insert(node.id);
    return;
  }
  addItem(node.id);
}

void SceneRecorder::dismiss(NodeId node) {
  if (!inlined_.contains(node)) retire(scene_.itemOfNode.at(node));
}

void SceneRecorder::retire(int item) {
  scene_.items[item].life.end = state_;
  recordReads(item, {});
}

// Most texts repeat, and copies of one QString share their characters.
QString SceneRecorder::shared(const QString& text) { return *texts_.insert(text); }

void SceneRecorder::recordCard(int item, Card card, const NodeCost& cost, bool rewritten) {
  std::vector<SceneItem::Version>& versions = scene_.items[item].versions;
  const bool revised = rewritten || versions.empty() || versions.back().card != card;
  if (!revised && versions.back().cost == cost) return;
  card.title = shared(card.title);
  card.summary = shared(card.summary);
  const int revision = versions.empty() ? 0 : versions.back().revision + (revised ? 1 : 0);
  versions.push_back({state_, std::move(card), cost, revision});
}

void SceneRecorder::recordNode(const Node& node, bool rewritten) {
  if (inlined_.contains(node.id)) return;
  const int item = scene_.itemOfNode.at(node.id);
  const OpDescription description = describeInlined(graph_, node);
  recordCard(item, cardOf(graph_, node, description), costOf(graph_, node, description), rewritten);
  recordReads(item, node.reads());
}

// Null for a constant, which is drawn inside its reader.
std::optional<SceneEdge> SceneRecorder::edgeFor(ValueId value, int reader) {
  drawing::Edge ends{.to = reader};
  if (const Node* producer = graph_.producer(value)) {
    if (inlined_.contains(producer->id)) {
      scene_.itemOfNode.try_emplace(producer->id, reader);
      return std::nullopt;
    }
    ends.from = scene_.itemOfNode.at(producer->id);
    ends.port =
        static_cast<int>(std::ranges::find(producer->outputs, value) - producer->outputs.begin());
  } else if (const auto input = itemOfInput_.find(value); input != itemOfInput_.end()) {
    ends.from = input->second;
  } else {
    return std::nullopt;
  }
  const TensorType& type = graph_.type(value);
  // ONNX keeps the scale of its 8-bit tensors in the operators around them.
  const bool quantized =
      type.quant || type.element == ElementType::Int8 || type.element == ElementType::UInt8;
  const bool isBare = !type.ranked && type.element == ElementType::Float32;
  return SceneEdge{
      ends, shared(isBare ? "float32" : briefTypeText(type)), quantized, {state_}, value};
}

void SceneRecorder::recordReads(int item, const ValueIds& reads) {
  const auto keyOf = [](const SceneEdge& edge) {
    return std::tuple(edge.ends.from, edge.ends.port, edge.value, edge.label, edge.quantized);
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
    recordCard(items[port.name], cardOf(graph_, port), {}, /*rewritten=*/false);
  }
  for (const auto& [name, item] : stale) retire(item);
}

void SceneRecorder::recordInputs() {
  std::vector<Port> ports = graph_.inputs();
  for (const ValueId capture : graph_.captures()) {
    if (capture == ValueId::None) continue;  // Only another body of the node reads it.
    ports.push_back({.name = graph_.value(capture).name, .value = capture});
  }
  recordPorts(ports, inputItems_);
  itemOfInput_.clear();
  for (const Port& port : ports) itemOfInput_[port.value] = inputItems_.at(port.name);
}

void SceneRecorder::recordOutputs() {
  recordPorts(graph_.outputs(), outputItems_);
  for (const Port& port : graph_.outputs()) recordReads(outputItems_.at(port.name), {port.value});
}

Result<Scene> recordSteps(const Timeline& timeline, int64_t begin, int64_t end, const Task& task) {
  SceneRecorder recorder(timeline.graphAt(begin), begin);
  for (int64_t step = begin; step < end; ++step) {
    TRY(task.report("Drawing", step - begin, end - begin));
    recorder.apply(timeline.step(step).patch);
  }
  return std::move(recorder).take();
}

}  // namespace lowerdeck
