#include "core/backend/blockers.h"

#include <map>
#include <set>

#include "core/base/option_text.h"
#include "core/base/text.h"
#include "core/rewrite/lineage.h"

namespace lowerdeck {
namespace {

// "1,3,H,W": a value for --input-shape, with the names of the sizes that are to be filled in.
std::string shapeTemplate(const Port& port, const TensorType& type) {
  if (!type.ranked) return "SIZE,SIZE,...";
  const Shape shape = permuted(type.shape, inverseOf(port.permutation));
  std::vector<std::string> sizes;
  for (const int64_t size : shape)
    sizes.push_back(size == kFreeDim ? "SIZE" : std::to_string(size));
  return listText(sizes, ",");
}

std::string reasonAgainstInput(const Port& port, const TensorType& type,
                               const BackendLimits& limits) {
  if (type.element != ElementType::Unknown &&
      (limits.takesFreeSizes ? !type.ranked : !type.hasStaticShape())) {
    return fmt::format("The input's shape is not fixed. Give it with {}.",
                       optionText("input-shape", port.name + "=" + shapeTemplate(port, type)));
  }
  if (limits.takesInput(type)) return "";
  if (type.element == ElementType::Unknown)
    return "The input is not a tensor. Export to .onnx instead.";
  return fmt::format("{} does not compute with {} inputs. Export the model with float32 inputs.",
                     limits.runtime, nameOf(type.element));
}

bool hasOpenShape(const Graph& graph, const ValueIds& ids) {
  return std::ranges::any_of(
      ids, [&](ValueId id) { return id != ValueId::None && !graph.type(id).hasStaticShape(); });
}

// For a node that no rule gave a reason for.
std::string formText(const Graph& graph, const Node& node) {
  return hasOpenShape(graph, node.outputs)
             ? "The shape of its output depends on values that are only known at run time."
             : "No rule takes it in this form.";
}

// The near miss that best explains why a node is still there: an invalid one, or else the latest.
std::map<NodeId, const Declined*> explanationsIn(const Timeline& timeline) {
  std::map<NodeId, const Declined*> explanations;
  for (const PassRecord& pass : timeline.passes()) {
    for (const Declined& declined : pass.declined) {
      const Declined*& best = explanations[declined.node];
      if (!best || !best->invalid) best = &declined;
    }
  }
  return explanations;
}

std::string reasonAgainstUnlowered(const Graph& graph, const Node& node, const Declined* declined,
                                   bool inputsAreOpen, const BackendLimits& limits) {
  const std::string type = node.op.name().substr(node.op.name().find('.') + 1);
  if (declined && declined->invalid) return declined->reason;
  if (const auto& opaque = node.traits().opaque) return fmt::format("{}: {}", type, *opaque);
  if (!node.traits().backend.empty() && declined)
    return fmt::format("{}: {}", type, declined->reason);
  const bool wasExpanded = declined && declined->rule.name == "expand-operator";
  if (!limits.hasRule(node, declined) && !wasExpanded) {
    return fmt::format("There is no rule that lowers {} to {}. {}", type, limits.name, kLastResort);
  }
  if (!limits.takesFreeSizes && inputsAreOpen && hasOpenShape(graph, node.outputs)) return "";
  const bool sizesMayHelp = inputsAreOpen && hasOpenShape(graph, node.inputs);
  return fmt::format("{} was not lowered. {} {}", type,
                     declined ? declined->reason : formText(graph, node),
                     sizesMayHelp ? fmt::format("Fix the free sizes with {} or {}.",
                                                optionText("dim"), optionText("input-shape"))
                                  : std::string(kLastResort));
}

}  // namespace

std::vector<Blocker> blockersOf(const Timeline& timeline, const BackendLimits& limits) {
  const Graph& graph = timeline.result();
  std::vector<Blocker> blockers;
  bool inputsAreOpen = false;
  for (const Port& port : graph.inputs()) {
    inputsAreOpen |= !graph.type(port.value).hasStaticShape();
    std::string reason = reasonAgainstInput(port, graph.type(port.value), limits);
    if (!reason.empty()) blockers.push_back({.subject = port.name, .reason = std::move(reason)});
  }

  std::map<NodeId, const Declined*> explanations = explanationsIn(timeline);
  std::set<std::pair<std::vector<NodeId>, std::string>> seen;
  // What a blocker leaves unknown is reported there, and not at every node that it reaches.
  std::set<ValueId> unknown;
  const auto markUnknown = [&](ValueId id) {
    if (id != ValueId::None &&
        (limits.takesFreeSizes ? !graph.type(id).ranked : !graph.type(id).hasStaticShape()))
      unknown.insert(id);
  };
  for (const Port& port : graph.inputs()) markUnknown(port.value);
  for (const Node* node : graph.executionOrder()) {
    const bool follows =
        std::ranges::any_of(node->reads(), [&](ValueId id) { return unknown.contains(id); });
    if (follows || !limits.isLowered(*node)) std::ranges::for_each(node->outputs, markUnknown);
    const Declined* declined = explanations[node->id];
    if (follows && (limits.isLowered(*node) ||
                    (limits.hasRule(*node, declined) && !(declined && declined->invalid))))
      continue;
    std::string reason = limits.isLowered(*node) ? limits.reasonAgainst(*node)
                                                 : reasonAgainstUnlowered(graph, *node, declined,
                                                                          inputsAreOpen, limits);
    // One source node may have become many that share a fault.
    if (reason.empty() || !seen.emplace(node->sources, reason).second) continue;
    // People know the source's names, so those come first.
    const std::vector<std::string> sources = sourceNamesOf(timeline, *node);
    blockers.push_back(
        {node->id, sources.empty() ? node->name : listText(sources, "', '"), std::move(reason)});
  }
  return blockers;
}

}  // namespace lowerdeck
