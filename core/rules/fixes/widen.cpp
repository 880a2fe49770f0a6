#include "core/rules/fixes/widen.h"

#include <algorithm>
#include <array>

#include "core/base/text.h"
#include "core/rules/fixes/revision.h"

namespace lowerdeck {
namespace {

// In the order of WideningKind.
constexpr std::array<RuleInfo, 10> kWideningRules{{
    {"widen-scores", "Widen attention scores", "Widen"},
    {"widen-residual", "Widen what writes the residual stream", "Widen"},
    {"widen-spectrum", "Widen a spectrum", "Widen before"},
    {"widen-softmax", "Widen a long softmax", "Widen"},
    {"widen-divisor", "Widen a divisor", "Widen before"},
    {"widen-normalization", "Widen a normalization", "Widen around"},
    {"widen-unlike-ranges", "Keep unlike ranges apart", "Widen around"},
    {"widen-state", "Widen a state", "Widen before"},
    {"widen-value", "Widen a coarse value", "Widen around"},
    {"keep-mask-apart", "Keep a mask out of the ranges", "Keep the mask of"},
}};

std::string remedyOf(const Widening& widening, const std::map<NodeId, LayerOverride>& overrides) {
  if (overrides.empty()) return "The ranges end at the nearest number that still masks.";
  const auto kept = std::ranges::count_if(
      overrides, [](const auto& entry) { return entry.second.weights.has_value(); });
  return fmt::format("{} will compute in {}{}.", countText(std::ssize(overrides), "node"),
                     nameOf(elementOf(widening.to)), kept > 0 ? ", with int8 weights" : "");
}

}  // namespace

const RuleInfo& ruleOf(WideningKind kind) { return kWideningRules.at(static_cast<size_t>(kind)); }

bool isRepairRule(std::string_view rule) {
  using enum FixKind;
  return std::ranges::count(kWideningRules, rule, &RuleInfo::name) > 0 ||
         std::ranges::any_of(
             std::array{Equalize, NarrowRange, WidenRange, RoundWeights, CorrectBias},
             [&](FixKind kind) { return spellingOf(kind) == rule; });
}

bool widen(Rewriter& rewriter, const Widening& widening, const SchemeRequest& request) {
  const auto attempt = [&](const Graph& graph) -> Outcome {
    const std::map<NodeId, LayerOverride> overrides = overridesFor(widening, graph, request);
    if (overrides.empty() && widening.ranges.empty()) return noMatch();
    Revision revision(graph, graph.node(widening.site));
    std::set<NodeId> marked{widening.site};
    for (const auto& [id, layer] : overrides) marked.insert(id);
    for (const NodeId id : marked) revision.preserve(revision.revise(id).output());
    return revision.finish(Claim::Exact, widening.cause + " " + remedyOf(widening, overrides));
  };
  return rewriter.apply(ruleOf(widening.kind), attempt, widening.site);
}

}  // namespace lowerdeck
