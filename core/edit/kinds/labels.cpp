// The edits that change no number.

#include <algorithm>

#include "core/edit/kinds/kinds.h"
#include "core/edit/names.h"

namespace lowerdeck::edit {
namespace {

Result<void> checkNewName(const std::string& name, bool isTaken, std::string_view noun) {
  if (name.empty()) return fail("The new name is empty.");
  if (isTaken) return fail("There is already a {} named '{}'.", noun, name);
  return {};
}

std::vector<Port> renamedPorts(std::vector<Port> ports, const std::string& from,
                               const std::string& to) {
  for (Port& port : ports) {
    if (port.name == from) port.name = to;
  }
  return ports;
}

// A .tflite has no names for its operators, which go by that of their first output.
NodeId renameValue(Draft& draft, ValueId id, const std::string& from, const std::string& to) {
  draft.setInputs(renamedPorts(draft.graph().inputs(), from, to));
  draft.setOutputs(renamedPorts(draft.graph().outputs(), from, to));
  Value value = draft.graph().value(id);
  value.name = to;
  draft.put(std::move(value));
  const Node* producer = draft.before().producer(id);
  if (!producer) return NodeId::None;
  Node node = *producer;
  if (draft.isTflite() && node.output() == id) node.name = to;
  draft.put(std::move(node));
  return producer->id;
}

}  // namespace

Result<Patch> carryOut(Draft& draft, const RenameNode& edit) {
  Node node = TRY(findNamedNode(draft.graph(), edit.node));
  const NodeId id = node.id;
  TRY(checkNewName(edit.to, hasNodeNamed(draft.graph(), edit.to), "node"));
  if (draft.isTflite()) {
    if (node.outputs.empty()) return fail("A .tflite has no name for an operator without outputs.");
    TRY(checkNewName(edit.to, hasTensorNamed(draft.graph(), edit.to), "tensor"));
    renameValue(draft, node.output(), edit.node, edit.to);
  } else {
    node.name = edit.to;
    draft.put(std::move(node));
  }
  return draft.finish(edit.to, id,
                      fmt::format("The node '{}' is now named '{}'{}.", edit.node, edit.to,
                                  draft.isTflite() ? ", and so is its output" : ""));
}

Result<Patch> carryOut(Draft& draft, const RenameTensor& edit) {
  const Graph& graph = draft.before();
  const ValueId id = TRY(findNamedTensor(graph, edit.tensor));
  TRY(checkNewName(edit.to, hasTensorNamed(graph, edit.to), "tensor"));
  const NodeId producer = renameValue(draft, id, edit.tensor, edit.to);
  const char* noun = graph.isInput(id) ? "input" : graph.isOutput(id) ? "output" : "tensor";
  return draft.finish(edit.to, producer,
                      fmt::format("The {} '{}' is now named '{}'.", noun, edit.tensor, edit.to));
}

Result<Patch> carryOut(Draft& draft, const SetMetadata& edit) {
  if (edit.key.empty()) return fail("The key is empty.");
  ModelInfo info = draft.graph().info();
  // Of a .tflite's own entries only the names are listed.
  const auto erased = std::erase_if(info.metadata, [&](const Property& entry) {
    return draft.isTflite() && entry.name == "metadata" ? entry.text == edit.key
                                                        : entry.name == edit.key;
  });
  if (!edit.value && erased == 0) return fail("The model has no metadata '{}'.", edit.key);
  if (edit.value) info.metadata.push_back({edit.key, *edit.value});
  info.metadataEdits[edit.key] = edit.value;
  draft.setInfo(std::move(info));
  return draft.finish(edit.key, NodeId::None,
                      edit.value
                          ? fmt::format("The metadata '{}' is now '{}'.", edit.key, *edit.value)
                          : fmt::format("The metadata '{}' is removed.", edit.key));
}

}  // namespace lowerdeck::edit
