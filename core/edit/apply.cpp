#include "core/edit/apply.h"

#include <algorithm>
#include <array>

#include "core/backends/backends.h"
#include "core/base/text.h"
#include "core/edit/kinds/kinds.h"
#include "core/edit/names.h"
#include "core/edit/scale_names.h"
#include "core/graph/bodies.h"
#include "core/graph/builder.h"

namespace lowerdeck {
namespace {

// In the order of Edit's alternatives.
constexpr std::array<RuleInfo, std::variant_size_v<Edit>> kEditKinds{{
    {"rename-node", "Rename node", "Rename"},
    {"rename-tensor", "Rename tensor", "Rename"},
    {"set-attributes", "Change attributes", "Attributes of"},
    {"set-input-shapes", "Set input shapes", "Shape of"},
    {"cut", "Cut the model", "Cut at"},
    {"add-output", "Add output", "Output"},
    {"remove-output", "Remove output", "Drop"},
    {"delete-node", "Delete node", "Delete"},
    {"bypass-node", "Bypass node", "Bypass"},
    {"insert-node", "Insert node", "Insert"},
    {"reconnect", "Reconnect input", "Reconnect"},
    {"set-values", "Change values", "Values of"},
    {"replace-constant", "Replace constant", "Replace"},
    {"bake-preprocessing", "Bake preprocessing", "Bake into"},
    {"set-scale", "Set scale", "Scale of"},
    {"set-metadata", "Edit metadata", "Metadata"},
    {"skip-pass", "Switch off pass", "Skip"},
    {"skip-rule", "Switch off rule", "Skip"},
}};

template <class Kind>
std::string objectOf(const Kind& edit) {
  if constexpr (requires { edit.node; }) {
    return fmt::format("'{}'", edit.node);
  } else {
    return fmt::format("'{}'", edit.tensor);
  }
}
std::string objectOf(const edit::RenameNode& edit) {
  return fmt::format("'{}' to '{}'", edit.node, edit.to);
}
std::string objectOf(const edit::RenameTensor& edit) {
  return fmt::format("'{}' to '{}'", edit.tensor, edit.to);
}
std::string objectOf(const edit::SetAttributes& edit) { return "of '" + edit.node + "'"; }
std::string objectOf(const edit::RemoveOutput& edit) { return "'" + edit.output + "'"; }
std::string objectOf(const edit::Reconnect& edit) {
  return fmt::format("{} of '{}' to '{}'", edit.input, edit.node, edit.tensor);
}
std::string objectOf(const edit::SetValues& edit) { return "of '" + edit.tensor + "'"; }
std::string objectOf(const edit::SetScale& edit) { return "of '" + edit.tensor + "'"; }
std::string objectOf(const edit::BakePreprocessing& edit) { return "into '" + edit.input + "'"; }
std::string objectOf(const edit::SetMetadata& edit) { return "'" + edit.key + "'"; }
std::string objectOf(const edit::SkipPass& edit) { return edit.pass; }
std::string objectOf(const edit::SkipRule& edit) {
  return edit.node.empty() ? edit.rule : fmt::format("{} at '{}'", edit.rule, edit.node);
}
std::string objectOf(const edit::InsertNode& edit) {
  return fmt::format("{} after '{}'", edit.op, edit.after);
}
std::string objectOf(const edit::SetInputShapes& edit) {
  std::vector<std::string> names;
  names.reserve(edit.shapes.size());
  for (const auto& [name, shape] : edit.shapes) names.push_back(name);
  return fmt::format("of '{}'", listText(names, "', '"));
}
std::string objectOf(const edit::Cut& edit) {
  std::vector<std::string> ends;
  if (!edit.inputs.empty()) ends.push_back("from '" + listText(edit.inputs, "', '") + "'");
  if (!edit.outputs.empty()) ends.push_back("to '" + listText(edit.outputs, "', '") + "'");
  return listText(ends, " ");
}

Result<void> checkRuns(const Graph& graph, const Node& node, Target target) {
  if (node.is(OpKind::None)) return {};
  TRY(backendOf(node.op).checkRuns(target, graph, node));
  const auto isCodes = [&](ValueId id) { return graph.type(id).quant.has_value(); };
  if (std::ranges::none_of(node.reads(), isCodes)) return {};
  TRY(deviceEngine(extractRegion(graph, {&node.id, 1}, node.outputs)));
  return {};
}

// No pass follows to mend a TFLite operator, so each that the patch touches must run as it is.
Result<void> checkKernels(const Graph& before, const Patch& patch, Target target) {
  const Graph after = before.apply(patch);
  std::set<NodeId> touched;
  for (const auto* nodes : {&patch.added, &patch.rewired}) {
    for (const NodePtr& node : *nodes) touched.insert(node->id);
  }
  for (const auto& value : patch.values) {
    touched.insert(after.users(value->id).begin(), after.users(value->id).end());
  }
  for (const NodeId id : touched) {
    Result<void> runs = checkRuns(after, after.node(id), target);
    if (runs || (before.findNode(id) && !checkRuns(before, before.node(id), target))) continue;
    return std::move(runs).context("That does not suit '{}'", after.node(id).name);
  }
  return {};
}

// The node and its body that have what the edit names, if the graph itself does not.
std::optional<std::pair<const Node*, size_t>> bodyFor(const Graph& graph, const Edit& edit) {
  for (const Node* node :
       checkNamesExist(graph, edit) ? std::vector<const Node*>() : graph.nodes()) {
    for (size_t i = 0; i < node->bodies.size(); ++i) {
      const Graph& body = *node->bodies[i].graph;
      if (checkNamesExist(body, edit) || bodyFor(body, edit)) return std::pair(node, i);
    }
  }
  return std::nullopt;
}

Result<void> checkSamePorts(const Graph& before, const Graph& after) {
  for (const auto ports : {&Graph::inputs, &Graph::outputs}) {
    const auto isSame = [&](const Port& old, const Port& now) {
      return before.type(old.value) == after.type(now.value);
    };
    if (!std::ranges::equal((before.*ports)(), (after.*ports)(), isSame))
      return fail("It would change what a branch or a loop takes or gives.");
  }
  const auto isKept = [&](ValueId id) {
    return after.findValue(id) && !after.constant(id) && after.type(id) == before.type(id);
  };
  return std::ranges::all_of(before.captures(), isKept)
             ? Result<void>()
             : fail("It would change what a branch or a loop reads from outside.");
}

Result<Patch> patchOf(const Timeline& timeline, const Graph& graph, const Edit& edit,
                      Target target) try {
  if (const auto place =
          std::holds_alternative<edit::SetScale>(edit) ? std::nullopt : bodyFor(graph, edit)) {
    const Graph body = openBody(graph, *place->first, place->second);
    Patch inner = TRY(patchOf(timeline, body, edit, target));
    TRY(checkSamePorts(body, body.apply(inner)));
    return withinBody(graph, *place->first, place->second, std::move(inner));
  }
  Draft draft(graph);
  Patch patch = TRY(std::visit(
      [&](const auto& kind) -> Result<Patch> {
        if constexpr (requires { edit::carryOut(draft, kind); }) {
          return edit::carryOut(draft, kind);
        } else {
          // SkipPass and SkipRule compile to this too, but applyEdit() is never given them.
          return edit::carryOut(draft, std::get<edit::SetScale>(edit), timeline);
        }
      },
      edit));
  TRY(checkKernels(graph, patch, target));
  return patch;
} catch (const OperandError& error) {
  return fail("{}", error.what());
}

Result<void> checkMatches(const Timeline& timeline, const Edit& edit) {
  const auto* scale = std::get_if<edit::SetScale>(&edit);
  if (!scale)
    return bodyFor(timeline.result(), edit) ? Result<void>()
                                            : checkNamesExist(timeline.result(), edit);
  TRY(findQuantizedTensor(timeline, scale->tensor));
  return {};
}

}  // namespace

const RuleInfo& kindOf(const Edit& edit) { return kEditKinds.at(edit.index()); }

std::string summaryOf(const Edit& edit) {
  return fmt::format("{} {}", kindOf(edit).title,
                     std::visit([](const auto& kind) { return objectOf(kind); }, edit));
}

EditRecord applyEdit(Timeline& timeline, const Edit& edit, Target target) {
  CHECK(stageOf(edit) != EditStage::Passes);
  using enum EditRecord::State;
  if (const Result<void> found = checkMatches(timeline, edit); !found) {
    return {.state = Unmatched, .reason = found.error().message};
  }
  Result<Patch> patch = patchOf(timeline, timeline.result(), edit, target);
  if (!patch) return {.state = Refused, .reason = patch.error().message};
  std::string site = patch->subject;
  timeline.append({kindOf(edit), std::move(*patch), std::move(site)});
  return {.state = Applied, .step = timeline.stepCount() - 1};
}

}  // namespace lowerdeck
