#include "core/graph/graph.h"

#include <algorithm>
#include <queue>
#include <tuple>
#include <unordered_map>

#include "core/graph/patch.h"

namespace lowerdeck {

ValueIds Node::reads() const {
  ValueIds result = inputs;
  result.insert(result.end(), captures.begin(), captures.end());
  std::erase(result, ValueId::None);
  return result;
}

Graph::Graph() : Graph(GraphParts{}) {}

Graph::Graph(GraphParts parts)
    : captures_(std::move(parts.captures)),
      info_(std::make_shared<const ModelInfo>(std::move(parts.info))) {
  Patch everything{
      .inputs = std::move(parts.inputs), .outputs = std::move(parts.outputs), .ids = parts.ids};
  for (Node& node : parts.nodes)
    everything.added.push_back(std::make_shared<Node>(std::move(node)));
  for (Value& value : parts.values) {
    everything.values.push_back(std::make_shared<Value>(std::move(value)));
  }
  *this = apply(everything);
}

Graph Graph::apply(const Patch& patch) const {
  Graph next = *this;
  std::unordered_map<ValueId, Links> edited;
  const auto linksOf = [&](ValueId id) -> Links& {
    const auto [entry, isNew] = edited.try_emplace(id);
    if (const Links* old = isNew ? links_.find(id) : nullptr) entry->second = *old;
    return entry->second;
  };
  const auto unlink = [&](const Node& node) {
    for (const ValueId read : node.reads()) linksOf(read).users.removeFirst(node.id);
    for (const ValueId output : node.outputs) linksOf(output).producer = NodeId::None;
  };
  const auto link = [&](const NodePtr& node) {
    for (const ValueId read : node->reads()) linksOf(read).users.append(node->id);
    for (const ValueId output : node->outputs) linksOf(output).producer = node->id;
    next.nodes_.set(node->id, node);
  };

  for (const NodePtr& node : patch.removed) {
    unlink(*node);
    next.nodes_.set(node->id, nullptr);
  }
  for (const NodePtr& rewired : patch.rewired) unlink(node(rewired->id));
  for (const NodePtr& node : patch.rewired) link(node);
  for (const NodePtr& node : patch.added) link(node);

  edited.erase(ValueId::None);
  for (const auto& value : patch.values) next.values_.set(value->id, value);
  for (const ValueId id : patch.droppedValues) {
    next.values_.set(id, nullptr);
    next.links_.set(id, nullptr);
    edited.erase(id);
  }
  for (auto& [id, links] : edited) next.links_.set(id, std::make_shared<Links>(std::move(links)));
  if (patch.inputs) next.inputs_ = std::make_shared<std::vector<Port>>(*patch.inputs);
  if (patch.outputs) next.outputs_ = std::make_shared<std::vector<Port>>(*patch.outputs);
  if (patch.info) next.info_ = patch.info;
  next.ids_ = patch.ids;
  return next;
}

const Node& Graph::node(NodeId id) const {
  const Node* found = findNode(id);
  CHECK(found != nullptr);
  return *found;
}

std::vector<const Node*> Graph::nodes() const {
  std::vector<const Node*> all;
  nodes_.forEach([&](const Node& node) { all.push_back(&node); });
  return all;
}

std::vector<const Node*> Graph::executionOrder() const {
  // By position and then by id. The keys stand in the queue, which so reads no node.
  using Ready = std::tuple<int32_t, NodeId, const Node*>;
  std::priority_queue<Ready, std::vector<Ready>, std::greater<>> ready;
  const std::vector<const Node*> all = nodes();
  const auto indexOf = [&](NodeId id) {
    return static_cast<int>(id) - static_cast<int>(all[0]->id);
  };
  std::vector<int32_t> waitingFor(all.empty() ? 0 : indexOf(all.back()->id) + 1);
  for (const Node* node : all) {
    for (const ValueIds* reads : {&node->inputs, &node->captures}) {
      for (const ValueId id : *reads) waitingFor[indexOf(node->id)] += producer(id) ? 1 : 0;
    }
    if (waitingFor[indexOf(node->id)] == 0) ready.emplace(node->position, node->id, node);
  }

  std::vector<const Node*> order;
  order.reserve(all.size());
  while (!ready.empty()) {
    order.push_back(std::get<const Node*>(ready.top()));
    ready.pop();
    for (const ValueId output : order.back()->outputs) {
      for (const NodeId user : users(output)) {
        if (--waitingFor[indexOf(user)] == 0) ready.emplace(node(user).position, user, &node(user));
      }
    }
  }
  return order;
}

const Value& Graph::value(ValueId id) const {
  const Value* found = findValue(id);
  CHECK(found != nullptr);
  return *found;
}

std::vector<const Value*> Graph::values() const {
  std::vector<const Value*> all;
  values_.forEach([&](const Value& value) { all.push_back(&value); });
  return all;
}

Constant Graph::constant(ValueId id) const {
  const Value* found = findValue(id);
  return found ? found->constant : Constant();
}

Operands Graph::operands(const Node& node) const {
  Operands result;
  for (const ValueId id : node.inputs) result.push_back(findValue(id));
  return result;
}

const Node* Graph::producer(ValueId id) const {
  const Links* links = links_.find(id);
  return links ? findNode(links->producer) : nullptr;
}

std::span<const NodeId> Graph::users(ValueId id) const {
  const Links* links = links_.find(id);
  return links ? links->users.ids() : std::span<const NodeId>();
}

int64_t Graph::useCount(ValueId id) const {
  return std::ssize(users(id)) + std::ranges::count(outputs(), id, &Port::value);
}

const Node* Graph::soleUser(ValueId id) const {
  return users(id).size() == 1 && !isOutput(id) ? findNode(users(id)[0]) : nullptr;
}

bool Graph::isInput(ValueId id) const { return std::ranges::count(inputs(), id, &Port::value) > 0; }

bool Graph::isOutput(ValueId id) const {
  return std::ranges::count(outputs(), id, &Port::value) > 0;
}

}  // namespace lowerdeck
