// The edits of a model's inputs and outputs.

#include <algorithm>
#include <utility>

#include "core/base/text.h"
#include "core/edit/kinds/kinds.h"
#include "core/edit/names.h"
#include "core/rules/passes.h"

namespace lowerdeck::edit {
namespace {

Result<void> setShape(Draft& draft, const std::string& name, const std::vector<Dimension>& dims) {
  std::vector<Port> ports = draft.graph().inputs();
  const auto port = std::ranges::find(ports, name, &Port::name);
  if (port == ports.end()) return fail("'{}' is not an input.", name);
  Value value = draft.graph().value(port->value);
  if (value.type.ranked && value.type.shape.size() != dims.size()) {
    return fail("'{}' has {} dimensions, not {}.", name, value.type.rank(), dims.size());
  }
  value.type.ranked = true;
  value.type.shape.clear();
  value.type.dimNames.clear();
  for (const Dimension& dim : dims) {
    const auto* size = std::get_if<int64_t>(&dim);
    if (size && *size < 1) return fail("Each dimension of '{}' must be 1 or more.", name);
    if (!size && draft.isTflite()) {
      return fail("The operators of a .tflite are planned for fixed sizes. Give '{}' numbers.",
                  name);
    }
    value.type.shape.push_back(size ? *size : kFreeDim);
    value.type.dimNames.push_back(size || dim == Dimension("?") ? "" : std::get<std::string>(dim));
  }
  if (value.type.hasStaticShape()) TRY(checkedElementCount(value.type.shape));
  draft.put(std::move(value));
  draft.setInputs(std::move(ports));
  return {};
}

// The port that the tensor has on this side already, or a new one.
Result<Port> portFor(const Graph& graph, const std::vector<Port>& side, const std::string& name) {
  const ValueId id = TRY(findNamedTensor(graph, name));
  const auto port = std::ranges::find(side, id, &Port::value);
  if (port != side.end()) return *port;
  if (graph.constant(id)) return fail("'{}' is a constant.", name);
  if (graph.type(id).element == ElementType::Unknown) {
    return fail("The type of '{}' is not known.", name);
  }
  return Port{name, id};
}

Result<std::vector<Port>> portsFor(const Graph& graph, const std::vector<Port>& side,
                                   const std::vector<std::string>& names) {
  std::vector<Port> ports;
  for (const std::string& name : names) {
    Port port = TRY(portFor(graph, side, name));
    if (std::ranges::count(ports, port.value, &Port::value) > 0) {
      return fail("'{}' is listed twice.", name);
    }
    ports.push_back(std::move(port));
  }
  return ports;
}

// A port needs a shape, and behind a computed Reshape there is none until Tidy has folded that.
// Tidy also fixes free dimensions, so for a model with those only the rank holds.
Result<void> giveShapes(Draft& draft, const std::vector<Port>& ports) {
  const Graph& graph = draft.before();
  const auto isRanked = [&](const Port& port) { return graph.type(port.value).ranked; };
  if (draft.isTflite() || std::ranges::all_of(ports, isRanked)) return {};
  Timeline tidied(graph);
  const Task task;
  Rewriter rewriter(tidied, kFloatPasses.front().info, task);
  TRY(tidy(rewriter, {}));
  const bool isFixed = std::ranges::all_of(
      graph.inputs(), [&](const Port& port) { return graph.type(port.value).hasStaticShape(); });
  for (const Port& port : ports) {
    const Value* later = tidied.findValue(port.value);
    if (isRanked(port) || !later || !later->type.ranked) continue;
    Value value = graph.value(port.value);
    value.type.ranked = true;
    value.type.shape = isFixed ? later->type.shape : Shape(later->type.shape.size(), kFreeDim);
    draft.put(std::move(value));
  }
  return {};
}

// Its producer gets another output in its place, which nothing reads.
void detach(Draft& draft, ValueId id) {
  const Node* producer = draft.graph().producer(id);
  if (!producer) return;
  Node node = *producer;
  const Value value = draft.graph().value(id);
  std::ranges::replace(node.outputs, id, draft.addValue(value.name + ".unused", value.type));
  draft.put(std::move(node));
}

Result<void> checkNoInputIsOutput(const Graph& graph, const Graph& before) {
  for (const Port& port : graph.outputs()) {
    if (graph.isInput(port.value) && !(before.isInput(port.value) && before.isOutput(port.value))) {
      return fail("'{}' would be both an input and an output.", port.name);
    }
  }
  return {};
}

std::string portsText(const Graph& graph, const std::vector<Port>& ports) {
  std::vector<std::string> texts;
  texts.reserve(ports.size());
  for (const Port& port : ports) {
    texts.push_back(fmt::format("'{}' ({})", port.name, typeText(graph.type(port.value))));
  }
  return listText(texts);
}

NodeId producerId(const Graph& graph, ValueId value) {
  const Node* producer = graph.producer(value);
  return producer ? producer->id : NodeId::None;
}

// The first port that is new, and the node beside it.
std::pair<std::string, NodeId> placeOfCut(const Graph& before, const Graph& after) {
  for (const Port& port : after.outputs()) {
    if (!before.isOutput(port.value)) return {port.name, producerId(after, port.value)};
  }
  for (const Port& port : after.inputs()) {
    if (!before.isInput(port.value)) return {port.name, after.users(port.value).front()};
  }
  return {after.outputs().front().name, NodeId::None};
}

}  // namespace

Result<Patch> carryOut(Draft& draft, const SetInputShapes& edit) {
  if (edit.shapes.empty()) return fail("It names no input.");
  std::vector<std::string> sentences;
  for (const auto& [name, dims] : edit.shapes) {
    TRY(setShape(draft, name, dims));
    const ValueId id = TRY(findNamedTensor(draft.graph(), name));
    sentences.push_back(fmt::format("Input '{}' was {}, and is now {}.", name,
                                    shapeText(draft.before().shape(id)),
                                    shapeText(draft.graph().shape(id))));
  }
  return draft.finish(edit.shapes.begin()->first, NodeId::None, listText(sentences, " "));
}

Result<Patch> carryOut(Draft& draft, const Cut& edit) {
  if (edit.inputs.empty() && edit.outputs.empty()) return fail("It names no tensor to cut at.");
  const Graph& graph = draft.before();
  const std::vector<Port> outputs = TRY(portsFor(graph, graph.outputs(), edit.outputs));
  TRY(giveShapes(draft, outputs));
  if (!outputs.empty()) draft.setOutputs(outputs);

  // An old input stays for as long as something still needs it.
  const std::vector<Port> wanted = TRY(portsFor(graph, graph.inputs(), edit.inputs));
  TRY(giveShapes(draft, wanted));
  std::vector<Port> inputs = wanted;
  for (const Port& port : graph.inputs()) {
    if (std::ranges::count(wanted, port.value, &Port::value) == 0) inputs.push_back(port);
  }
  for (const Port& port : wanted) detach(draft, port.value);
  draft.setInputs(std::move(inputs));
  TRY(checkNoInputIsOutput(draft.graph(), graph));
  const std::string pruned = draft.prune();
  for (const Port& port : wanted) {
    // prune() leaves what nothing read before the edit either.
    const bool isNewAndUnread = !graph.isInput(port.value) && graph.useCount(port.value) == 0;
    if (isNewAndUnread || !draft.graph().isInput(port.value)) {
      return fail("No output depends on '{}'.", port.name);
    }
  }

  const Graph after = draft.graph();
  const auto [subject, focus] = placeOfCut(graph, after);
  return draft.finish(
      subject, focus,
      fmt::format("The model now leads from {} to {}.{}", portsText(after, after.inputs()),
                  portsText(after, after.outputs()), pruned));
}

Result<Patch> carryOut(Draft& draft, const AddOutput& edit) {
  const Graph& graph = draft.before();
  const Port port = TRY(portFor(graph, graph.outputs(), edit.tensor));
  if (graph.isOutput(port.value)) return fail("'{}' is an output already.", edit.tensor);
  TRY(giveShapes(draft, {port}));
  std::vector<Port> outputs = graph.outputs();
  outputs.push_back(port);
  draft.setOutputs(std::move(outputs));
  TRY(checkNoInputIsOutput(draft.graph(), graph));
  return draft.finish(edit.tensor, producerId(graph, port.value),
                      fmt::format("{} is now an output too.", portsText(draft.graph(), {port})));
}

Result<Patch> carryOut(Draft& draft, const RemoveOutput& edit) {
  std::vector<Port> outputs = draft.graph().outputs();
  const auto port = std::ranges::find(outputs, edit.output, &Port::name);
  if (port == outputs.end()) return fail("'{}' is not an output.", edit.output);
  const NodeId producer = producerId(draft.graph(), port->value);
  outputs.erase(port);
  draft.setOutputs(std::move(outputs));
  const std::string pruned = draft.prune();
  return draft.finish(edit.output, producer,
                      fmt::format("'{}' is no longer an output.{}", edit.output, pruned));
}

}  // namespace lowerdeck::edit
