#include "core/edit/draft.h"

#include <algorithm>
#include <unordered_set>

#include "core/base/text.h"
#include "core/edit/names.h"
#include "core/edit/retype.h"

namespace lowerdeck {
namespace {

// A node without outputs is there for its effect, such as assigning a variable.
std::unordered_set<NodeId> neededNodes(const Graph& graph) {
  std::vector<const Node*> open = graph.nodes();
  std::erase_if(open, [](const Node* node) { return !node->outputs.empty(); });
  for (const Port& port : graph.outputs()) open.push_back(graph.producer(port.value));
  std::unordered_set<NodeId> needed;
  while (!open.empty()) {
    const Node* node = open.back();
    open.pop_back();
    if (!node || !needed.insert(node->id).second) continue;
    for (const ValueId read : node->reads()) open.push_back(graph.producer(read));
  }
  return needed;
}

}  // namespace

std::vector<NodeId> readersOf(const Graph& graph, ValueId value) {
  const std::set<NodeId> readers(graph.users(value).begin(), graph.users(value).end());
  return {readers.begin(), readers.end()};
}

std::set<ValueId> valuesFrom(const Graph& graph, const ValueIds& first) {
  std::set<ValueId> values(first.begin(), first.end());
  values.erase(ValueId::None);
  for (const Node* node : graph.executionOrder()) {
    if (std::ranges::any_of(node->reads(), [&](ValueId id) { return values.contains(id); })) {
      values.insert(node->outputs.begin(), node->outputs.end());
      values.erase(ValueId::None);  // An omitted output is no omitted input.
    }
  }
  return values;
}

void Draft::apply(Patch change) {
  change.ids = ids_;
  graph_ = graph_.apply(change);
}

void Draft::put(Node node) {
  changedNodes_.insert(node.id);
  Patch change;
  if (graph_.findNode(node.id)) change.removed = {graph_.shareNode(node.id)};
  change.added = {std::make_shared<const Node>(std::move(node))};
  apply(std::move(change));
}

void Draft::put(Value value) {
  changedValues_.insert(value.id);
  apply({.values = {std::make_shared<const Value>(std::move(value))}});
}

void Draft::drop(ValueId id) {
  changedValues_.insert(id);
  apply({.droppedValues = {id}});
}

void Draft::remove(NodeId node) {
  changedNodes_.insert(node);
  const NodePtr old = graph_.shareNode(node);
  apply({.removed = {old}});
  for (const ValueId output : old->outputs) {
    if (output != ValueId::None && !graph_.constant(output) && !graph_.isInput(output)) {
      drop(output);
    }
  }
}

void Draft::setInputs(std::vector<Port> ports) {
  patch_.inputs = ports;
  apply({.inputs = std::move(ports)});
}

void Draft::setOutputs(std::vector<Port> ports) {
  patch_.outputs = ports;
  apply({.outputs = std::move(ports)});
}

void Draft::setInfo(ModelInfo info) {
  patch_.info = std::make_shared<const ModelInfo>(std::move(info));
  apply({.info = patch_.info});
}

ValueId Draft::addValue(const std::string& name, TensorType type, Constant constant) {
  const ValueId id = ids_.newValue();
  put(Value{id, unusedName(graph_, name), std::move(type), std::move(constant)});
  return id;
}

ValueId Draft::addConstant(const std::string& name, const Tensor& tensor) {
  return addValue(name, {tensor.element(), tensor.shape()}, tensor);
}

Result<ValueId> Draft::addNode(const std::string& name, const Op& op, const ValueIds& inputs) {
  Node node{.id = ids_.newNode(), .name = unusedName(graph_, name), .op = op, .inputs = inputs};
  node.sources = {node.id};
  if (const Node* producer = graph_.producer(inputs.at(0))) node.position = producer->position;
  const Types types = TRY(op.infer(graph_.operands(node), 1));
  if (types.size() != 1) return fail("It has {} outputs; a new node has one.", types.size());
  const ValueId output = addValue(node.name, types[0]);
  node.outputs = {output};
  put(std::move(node));
  return output;
}

void Draft::redirect(const std::vector<NodeId>& readers, ValueId old, ValueId with) {
  for (const NodeId reader : readers) {
    Node node = graph_.node(reader);
    std::ranges::replace(node.inputs, old, with);
    std::ranges::replace(node.captures, old, with);
    rewiredNodes_.insert(reader);
    apply({.rewired = {std::make_shared<const Node>(std::move(node))}});
  }
}

void Draft::redirectOutputs(ValueId old, ValueId with) {
  if (!graph_.isOutput(old)) return;
  std::vector<Port> ports = graph_.outputs();
  for (Port& port : ports) {
    if (port.value == old) port.value = with;
  }
  setOutputs(std::move(ports));
}

std::string Draft::prune() {
  const std::unordered_set<NodeId> needed = neededNodes(graph_);
  std::vector<NodeId> unneeded;
  for (const Node* node : graph_.executionOrder()) {
    if (!needed.contains(node->id)) unneeded.push_back(node->id);
  }
  std::for_each(unneeded.rbegin(), unneeded.rend(), [&](NodeId node) { remove(node); });

  std::vector<std::string> gone;
  if (!unneeded.empty()) gone.push_back(countText(std::ssize(unneeded), "node"));
  std::vector<Port> inputs = graph_.inputs();
  for (const Value* value : before_.values()) {
    const ValueId id = value->id;
    if (!graph_.findValue(id) || graph_.producer(id) || graph_.useCount(id) > 0 ||
        before_.useCount(id) == 0) {
      continue;
    }
    if (const auto port = std::ranges::find(inputs, id, &Port::value); port != inputs.end()) {
      gone.push_back(fmt::format("the input '{}'", port->name));
      inputs.erase(port);
    }
    drop(id);
  }
  if (inputs.size() != graph_.inputs().size()) setInputs(std::move(inputs));
  return gone.empty() ? "" : fmt::format(" No longer needed: {}.", listText(gone));
}

Patch Draft::difference() const {
  Patch patch = patch_;
  patch.ids = ids_;
  for (const NodeId id : changedNodes_) {
    if (before_.findNode(id)) patch.removed.push_back(before_.shareNode(id));
  }
  for (const Node* node : graph_.executionOrder()) {
    if (changedNodes_.contains(node->id)) {
      patch.added.push_back(graph_.shareNode(node->id));
    } else if (rewiredNodes_.contains(node->id)) {
      patch.rewired.push_back(graph_.shareNode(node->id));
    }
  }
  for (const ValueId id : changedValues_) {
    if (const Value* value = graph_.findValue(id)) {
      patch.values.push_back(std::make_shared<const Value>(*value));
    } else if (before_.findValue(id)) {
      patch.droppedValues.push_back(id);
    }
  }
  return patch;
}

Result<Patch> Draft::finish(const std::string& subject, NodeId focus, std::string reason) {
  if (graph_.outputs().empty()) return fail("The model would have no output.");
  if (graph_.inputs().empty() && !before_.inputs().empty()) {
    return fail("No output would depend on an input.");
  }
  TRY(validate(graph_).context("The graph would not be valid"));
  for (Value& value : TRY(retypedValues(before_, graph_))) put(std::move(value));

  Patch patch = difference();
  patch.claim = Claim::Edit;
  patch.subject = subject;
  patch.focus = focus;
  patch.reason = std::move(reason);
  return patch;
}

}  // namespace lowerdeck
