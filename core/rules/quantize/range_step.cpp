#include "core/rules/quantize/range_step.h"

namespace lowerdeck {
namespace {

constexpr RuleInfo kNarrowRange{"narrow-range", "Quantize with a narrowed range", "Narrow"};
constexpr RuleInfo kWidenRange{"widen-range", "Quantize with a widened range", "Widen"};
constexpr RuleInfo kSearchRange{"search-range", "Quantize with a searched range", "Set range of"};

std::optional<RangeStep> stepFor(ValueId id, const std::string& whose, ElementType element,
                                 const FixRequest& fixes) {
  if (element == ElementType::Int16 && fixes.widened.contains(id)) {
    return RangeStep{kWidenRange,
                     fmt::format("The range of {} is twice what the samples needed.", whose)};
  }
  if (element != ElementType::Int8 || !fixes.int8Ranges.contains(id)) return std::nullopt;
  const auto [kind, range] = fixes.int8Ranges.at(id);
  if (kind == FixKind::Equalize) return std::nullopt;
  if (kind == FixKind::WidenRange) {
    return RangeStep{
        kWidenRange,
        fmt::format("The range of {} is widened to {:.4g} to {:.4g}, since each sample "
                    "showed only one value of each channel.",
                    whose, range.min, range.max)};
  }
  const bool searched = kind == FixKind::SearchRange;
  return RangeStep{searched ? kSearchRange : kNarrowRange,
                   fmt::format("The range of {} is {} {:.4g} to {:.4g}, {}.", whose,
                               searched ? "set to" : "kept within", range.min, range.max,
                               searched ? "which gave the model's outputs the least error"
                                        : "since its readers tell no more apart")};
}

}  // namespace

std::optional<RangeStep> rangeStepOf(const Graph& floatGraph, const Node& node,
                                     const Result<NodePlan>& plan, const SchemeRequest& request) {
  if (!plan) return std::nullopt;
  const ElementType element = plan->form.activations();
  std::optional<RangeStep> step = stepFor(node.output(), "its output", element, request.fixes);
  for (const Port& port : floatGraph.inputs()) {
    if (step || std::ranges::count(node.inputs, port.value) == 0) continue;
    step = stepFor(port.value, "input '" + port.name + "'", element, request.fixes);
  }
  return step;
}

}  // namespace lowerdeck
