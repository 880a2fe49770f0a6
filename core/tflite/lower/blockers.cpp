#include "core/tflite/lower/blockers.h"

#include <algorithm>
#include <map>
#include <set>

#include "core/base/option_text.h"
#include "core/base/text.h"
#include "core/rewrite/lineage.h"
#include "core/tflite/lower/families.h"
#include "core/tflite/ops/opaque.h"
#include "core/tflite/ops/weight_support.h"

namespace lowerdeck {
namespace {

constexpr std::string_view kLastResort = "Replace it in the source model, or export to .onnx.";

// "1,3,H,W": a value for --input-shape, with the names of the sizes that are to be filled in.
std::string shapeTemplate(const Port& port, const TensorType& type) {
  if (!type.ranked) return "SIZE,SIZE,...";
  const Shape shape = permuted(type.shape, inverseOf(port.permutation));
  std::vector<std::string> sizes;
  for (const int64_t size : shape)
    sizes.push_back(size == kFreeDim ? "SIZE" : std::to_string(size));
  return listText(sizes, ",");
}

std::string reasonAgainstInput(const Port& port, const TensorType& type, Target target) {
  if (type.element != ElementType::Unknown && !type.hasStaticShape()) {
    return fmt::format("The input's shape is not fixed. Give it with {}.",
                       optionText("input-shape", port.name + "=" + shapeTemplate(port, type)));
  }
  if (tfl::hasKernel(target, tfl::Builtin::RESHAPE, type)) return "";
  if (type.element == ElementType::Unknown)
    return "The input is not a tensor. Export to .onnx instead.";
  return fmt::format("{} does not compute with {} inputs. Export the model with float32 inputs.",
                     target->title, nameOf(type.element));
}

// Options cannot change weights that came quantized.
std::string wayOutOfAsymmetry(const Timeline& timeline, const Node& node, bool neuropilotRunsIt) {
  const Value* given = timeline.source().findValue(node.input(1));
  return fmt::format("{}{}.",
                     given && given->type.quant
                         ? "Quantize the float model again with symmetric weights"
                         : fmt::format("Use {}", optionText("weight-symmetry", "symmetric")),
                     neuropilotRunsIt
                         ? fmt::format(", or convert with {}", optionText("target", "neuropilot"))
                         : "");
}

std::string reasonAgainstLowered(const Timeline& timeline, const Node& node, tfl::Builtin builtin,
                                 Target target) {
  const Graph& graph = timeline.result();
  Operands outputs;
  for (const ValueId output : node.outputs) outputs.push_back(&graph.value(output));
  const auto check = [&](Target runtime) {
    return tfl::checkSupport(runtime, builtin, graph.operands(node), outputs);
  };
  const Result<void> supported = check(target);
  if (supported) return "";
  std::string wayOut(kLastResort);
  if (check(tfl::litert())) {
    wayOut = fmt::format("Convert with {}, or replace it in the source model.",
                         optionText("target", "litert"));
  } else if (graph.describe(node).filterAxis && areAsymmetric(graph.type(node.input(1)))) {
    wayOut = wayOutOfAsymmetry(timeline, node, check(tfl::neuropilot()).has_value());
  } else if (check(tfl::neuropilot())) {
    wayOut =
        fmt::format("Convert with {}, or export to .onnx.", optionText("target", "neuropilot"));
  }
  return fmt::format("{} {}", supported.error().message, wayOut);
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
                                   bool inputsAreOpen) {
  if (declined && declined->invalid) return declined->reason;
  if (const auto* opaque = node.as<tfl::Opaque>())
    return fmt::format("{}: {}", opaque->type, opaque->reason);
  const std::string type = lowering::plainNameOf(node.op);
  if (!lowering::hasRoute(node.op)) {
    return fmt::format("There is no rule that lowers {} to TFLite. {}", type, kLastResort);
  }
  // An open shape is reported where it starts, not at every node that it reaches.
  if (hasOpenShape(graph, node.inputs) || (inputsAreOpen && hasOpenShape(graph, node.outputs)))
    return "";
  return fmt::format("{} was not lowered. {} {}", type,
                     declined ? declined->reason : formText(graph, node), kLastResort);
}

}  // namespace

std::vector<Blocker> findBlockers(const Timeline& timeline, Target target) {
  const Graph& graph = timeline.result();
  std::vector<Blocker> blockers;
  bool inputsAreOpen = false;
  for (const Port& port : graph.inputs()) {
    inputsAreOpen |= !graph.type(port.value).hasStaticShape();
    std::string reason = reasonAgainstInput(port, graph.type(port.value), target);
    if (!reason.empty()) blockers.push_back({.subject = port.name, .reason = std::move(reason)});
  }

  std::map<NodeId, const Declined*> explanations = explanationsIn(timeline);
  std::set<std::pair<std::vector<NodeId>, std::string>> seen;
  for (const Node* node : graph.executionOrder()) {
    const std::optional<tfl::Builtin> builtin = tfl::builtinOf(node->op);
    std::string reason =
        builtin ? reasonAgainstLowered(timeline, *node, *builtin, target)
                : reasonAgainstUnlowered(graph, *node, explanations[node->id], inputsAreOpen);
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
