#include "core/graph/graph.h"

#include <algorithm>
#include <mutex>
#include <queue>

#include "core/graph/patch.h"

namespace lowerdeck {

ValueIds Node::reads() const {
  ValueIds result = inputs;
  result.insert(result.end(), captures.begin(), captures.end());
  std::erase(result, ValueId::None);
  return result;
}

struct Graph::Order {
  std::once_flag sorted;
  std::vector<const Node*> nodes;
};

Graph::Graph() : Graph(GraphParts{}) {}

Graph::Graph(GraphParts parts)
    : inputs_(std::make_shared<std::vector<Port>>()),
      outputs_(std::make_shared<std::vector<Port>>()),
      captures_(std::move(parts.captures)),
      info_(std::make_shared<const ModelInfo>(std::move(parts.info))) {
  Patch everything{
      .inputs = std::move(parts.inputs), .outputs = std::move(parts.outputs), .ids = parts.ids};
  for (Node& node : parts.nodes)
    everything.added.push_back(std::make_shared<Node>(std::move(node)));
  for (Value& value : parts.values) {
    everything.values.push_back(std::make_shared<Value>(std::move(value)));
  }
  advance(everything);
}

Graph Graph::apply(const Patch& patch) const {
  Graph next = *this;
  next.advance(patch);
  return next;
}

void Graph::advance(const Patch& patch) {
  const auto editLinks = [&](const ValueIds& ids, const auto& edit) {
    for (const ValueId id : ids) {
      if (id != ValueId::None) edit(links_.edit(id));
    }
  };
  const auto unlink = [&](const Node& node) {
    for (const ValueIds* reads : {&node.inputs, &node.captures})
      editLinks(*reads, [&](Links& links) { links.users.removeFirst(node.id); });
    editLinks(node.outputs, [](Links& links) { links.producer = NodeId::None; });
  };
  const auto link = [&](const NodePtr& node) {
    for (const ValueIds* reads : {&node->inputs, &node->captures})
      editLinks(*reads, [&](Links& links) { links.users.append(node->id); });
    editLinks(node->outputs, [&](Links& links) { links.producer = node->id; });
    nodes_.set(node->id, node);
  };

  for (const NodePtr& node : patch.removed) unlink(*node);
  for (const NodePtr& rewired : patch.rewired) unlink(node(rewired->id));
  for (const NodePtr& node : patch.removed) nodes_.set(node->id, nullptr);
  for (const NodePtr& node : patch.rewired) link(node);
  for (const NodePtr& node : patch.added) link(node);
  changePorts(patch);

  for (const auto& value : patch.values) values_.set(value->id, value);
  for (const ValueId id : patch.droppedValues) {
    values_.set(id, nullptr);
    links_.set(id, nullptr);
  }
  if (patch.info) info_ = patch.info;
  ids_ = patch.ids;
  order_ = std::make_shared<Order>();
}

void Graph::changePorts(const Patch& patch) {
  const auto change = [&](auto& ports, const auto& all, const auto& changed, const auto& count) {
    const auto countAt = [&](size_t index, int by) {
      const ValueId id = (*ports)[index].value;
      if (id != ValueId::None) count(links_.edit(id), index, by);
    };
    if (all) {
      for (size_t index = 0; index < ports->size(); ++index) countAt(index, -1);
      ports = std::make_shared<std::vector<Port>>(*all);
      for (size_t index = 0; index < ports->size(); ++index) countAt(index, 1);
    }
    for (const auto& [index, port] : changed) {
      countAt(index, -1);
      unshared<std::vector<Port>>(ports)[index] = port;
      countAt(index, 1);
    }
  };
  change(inputs_, patch.inputs, patch.changedInputs,
         [](Links& links, size_t, int by) { links.inputCount += by; });
  change(outputs_, patch.outputs, patch.changedOutputs, [](Links& links, size_t index, int by) {
    std::erase(links.outputs, index);
    if (by > 0) links.outputs.push_back(index);
  });
}

const Node& Graph::node(NodeId id) const {
  const Node* found = findNode(id);
  CHECK(found != nullptr);
  return *found;
}

std::vector<const Node*> Graph::nodes() const {
  std::vector<const Node*> all;
  all.reserve(nodes_.size());
  nodes_.forEach([&](const Node& node) { all.push_back(&node); });
  return all;
}

std::vector<const Node*> Graph::executionOrder() const {
  std::call_once(order_->sorted, [&] { order_->nodes = sortedNodes(); });
  return order_->nodes;
}

// Of the nodes that are ready, the first by position and then by id.
std::vector<const Node*> Graph::sortedNodes() const {
  struct Entry {
    const Node* node = nullptr;
    int32_t position = 0;
    int32_t waitingFor = 0;
    int32_t firstUser = 0;  // In `allUsers`.
    int32_t endUser = 0;
  };
  const std::vector<const Node*> all = nodes();
  if (all.empty()) return {};
  const auto indexOf = [first = static_cast<int32_t>(all[0]->id)](NodeId id) {
    return static_cast<int32_t>(id) - first;
  };
  // One walk in the order of memory gathers all that the jumping one reads.
  std::vector<Entry> entries(indexOf(all.back()->id) + 1);
  std::vector<int32_t> allUsers;
  for (const Node* node : all) {
    Entry& entry = entries[indexOf(node->id)];
    entry.node = node;
    entry.position = node->position;
    entry.firstUser = static_cast<int32_t>(allUsers.size());
    for (const ValueId output : node->outputs) {
      for (const NodeId user : users(output)) allUsers.push_back(indexOf(user));
    }
    entry.endUser = static_cast<int32_t>(allUsers.size());
  }
  for (const int32_t user : allUsers) ++entries[user].waitingFor;

  using Ready = std::pair<int32_t, int32_t>;
  std::priority_queue<Ready, std::vector<Ready>, std::greater<>> ready;
  for (int32_t index = 0; const Entry& entry : entries) {
    if (entry.node && entry.waitingFor == 0) ready.emplace(entry.position, index);
    ++index;
  }
  std::vector<const Node*> order;
  order.reserve(all.size());
  while (!ready.empty()) {
    const Entry& entry = entries[ready.top().second];
    ready.pop();
    order.push_back(entry.node);
    for (int32_t at = entry.firstUser; at < entry.endUser; ++at) {
      Entry& user = entries[allUsers[at]];
      if (--user.waitingFor == 0) ready.emplace(user.position, allUsers[at]);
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
  result.reserve(node.inputs.size());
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
  return std::ssize(users(id)) + std::ssize(outputsWith(id));
}

const Node* Graph::soleUser(ValueId id) const {
  return users(id).size() == 1 && !isOutput(id) ? findNode(users(id)[0]) : nullptr;
}

bool Graph::isInput(ValueId id) const {
  const Links* links = links_.find(id);
  return links && links->inputCount > 0;
}

std::span<const size_t> Graph::outputsWith(ValueId id) const {
  const Links* links = links_.find(id);
  return links ? links->outputs : std::span<const size_t>();
}

}  // namespace lowerdeck
