#include "core/rules/quantize/quantize.h"

#include "core/base/text.h"
#include "core/graph/bodies.h"
#include "core/rules/passes.h"
#include "core/rules/quantize/conversions.h"
#include "core/rules/quantize/hard_swish.h"
#include "core/rules/quantize/quantize_node.h"
#include "core/rules/quantize/range_step.h"

namespace lowerdeck {
namespace {

constexpr RuleInfo kDecomposeHardSwish{"decompose-hard-swish", "Decompose hard-swish", "Decompose"};
constexpr RuleInfo kQuantizeNode{"quantize-node", "Quantize an operator", "Quantize"};
constexpr RuleInfo kSkipFloatDetour{"skip-float-detour", "Stay in integers", "Shorten"};
constexpr RuleInfo kQuantizeInput{"quantize-input", "Take a quantized input", "Quantize input"};
constexpr RuleInfo kQuantizeOutput{"quantize-output", "Give a quantized output", "Quantize output"};

// The parts of each one join the request, as int16.
void decomposeInt16HardSwishes(Rewriter& rewriter, SchemeRequest& request) {
  const Graph before = rewriter.graph();
  for (const FloatNode& entry : floatNodesOf(before, request)) {
    if (!entry.form || entry.form->kind != OpKind::HardSwish ||
        entry.form->activations() != ElementType::Int16) {
      continue;
    }
    const NodeId id = entry.node->id;
    CHECK(rewriter.apply(kDecomposeHardSwish, [=](const Graph& graph) {
      return decomposeHardSwish(graph, graph.node(id));
    }));
    const Patch& patch = rewriter.timeline().step(rewriter.timeline().stepCount() - 1).patch;
    request.knownRanges.merge(innerRangesOf(patch));
    for (const NodePtr& part : patch.added) {
      request.overrides[part->id].activations = ActivationType::Int16;
    }
  }
}

// A loop's activations stay float, since their rounding would add up from round to round. So its
// layers get only narrower weights.
Result<void> quantizeBodies(Rewriter& rewriter, const SchemeRequest& request) {
  const Graph graph = rewriter.graph();
  for (const Node* loop : graph.executionOrder()) {
    const WeightType weights = request.schemeWith(request.overrideOf(loop->id)).weights;
    if (!loop->is(OpKind::While) || weights == WeightType::Float || !request.target->runsFloat)
      continue;
    Timeline steps(openBody(rewriter.graph(), *loop, 0));
    Rewriter inner(steps, kQuantizePass, rewriter.task());
    TRY(quantize(inner, {},
                 {weights == WeightType::Fp16 ? Precision::Fp16 : Precision::Dynamic,
                  request.target, request.options},
                 {}));
    rewriter.applyInBody(loop->id, steps);
  }
  return {};
}

// Why a node did not get what the recipe asks for.
std::vector<std::string> shortfallsOf(const Result<NodePlan>& plan, const LayerOverride& layer) {
  if (plan) return plan->form.fallbacks;
  const bool asksForFloat =
      layer.weights == WeightType::Float || layer.activations == ActivationType::Float;
  if (asksForFloat || layer == LayerOverride()) return {};
  return {plan.error().message};
}

std::vector<std::string> shortfallNotes(const Graph& graph, const QuantizationPlan& plan,
                                        const SchemeRequest& request) {
  std::map<std::string, std::vector<std::string>> names;
  for (const Node* node : graph.executionOrder()) {
    if (!plan.contains(node->id)) continue;
    for (const std::string& text : shortfallsOf(plan.at(node->id), request.overrideOf(node->id))) {
      names[text].push_back(node->name);
    }
  }
  std::vector<std::string> notes;
  notes.reserve(names.size());
  for (const auto& [text, layers] : names) {
    notes.push_back(fmt::format("'{}': {}", listText(layers, "', '"), text));
  }
  return notes;
}

}  // namespace

bool needsCalibration(const Graph& graph, const SchemeRequest& request) {
  return std::ranges::any_of(floatNodesOf(graph, request), [](const FloatNode& node) {
    return node.form && node.form->hasIntegerActivations();
  });
}

Result<std::vector<std::string>> quantize(Rewriter& rewriter, const Calibration& calibration,
                                          SchemeRequest request,
                                          const std::function<Result<void>()>& refit) {
  decomposeInt16HardSwishes(rewriter, request);
  const Graph floatGraph = rewriter.graph();
  const QuantizationPlan plan = planQuantization(floatGraph, request, calibration);
  int64_t done = 0;
  for (const Node* node : floatGraph.executionOrder()) {
    if (!plan.contains(node->id)) continue;
    TRY(rewriter.task().report("Quantizing", done++, std::ssize(plan)));
    const std::optional<RangeStep> fixed =
        rangeStepOf(floatGraph, *node, plan.at(node->id), request);
    const auto attempt = [&](const Graph& graph) -> Outcome {
      Outcome outcome = quantizeNode(graph, graph.node(node->id), TRY(plan.at(node->id)));
      if (fixed && outcome.patch) outcome.patch->reason += " " + fixed->sentence;
      return outcome;
    };
    rewriter.apply(fixed ? fixed->rule : kQuantizeNode, attempt, node->id);
  }
  TRY(quantizeBodies(rewriter, request));
  if (refit) TRY(refit());
  std::vector<Rule> rules{{kSkipFloatDetour, skipFloatDetour}};
  std::ranges::copy(request.target->backend().rulesForCodes(request.target),
                    std::back_inserter(rules));
  TRY(rewriter.run(rules));
  return shortfallNotes(floatGraph, plan, request);
}

Result<void> quantizePorts(Rewriter& rewriter, const StatePairs& states) {
  // A port that stays float is reported on the node next to it.
  for (size_t i = 0; i < rewriter.graph().inputs().size(); ++i) {
    const std::span<const NodeId> users =
        rewriter.graph().users(rewriter.graph().inputs()[i].value);
    rewriter.apply(
        kQuantizeInput, [=](const Graph& graph) { return takeCodesAtInput(graph, i); },
        users.empty() ? NodeId::None : users.front());
  }
  for (size_t i = 0; i < rewriter.graph().outputs().size(); ++i) {
    const Node* producer = rewriter.graph().producer(rewriter.graph().outputs()[i].value);
    const auto state = std::ranges::find(states, rewriter.graph().outputs()[i].name,
                                         &StatePairs::value_type::second);
    rewriter.apply(
        kQuantizeOutput,
        [&](const Graph& graph) {
          return state == states.end() ? giveCodesAtOutput(graph, i)
                                       : giveCodesOfInput(graph, i, state->first);
        },
        producer ? producer->id : NodeId::None);
  }
  return rewriter.run({{kSkipFloatDetour, skipFloatDetour}});
}

void makePortsUnsigned(Rewriter& rewriter) {
  for (size_t i = 0; i < rewriter.graph().inputs().size(); ++i)
    rewriter.apply({"unsigned-input", "Take uint8", "uint8 input"},
                   [i](const Graph& graph) { return takeUnsigned(graph, i); });
  for (size_t i = 0; i < rewriter.graph().outputs().size(); ++i)
    rewriter.apply({"unsigned-output", "Give uint8", "uint8 output"},
                   [i](const Graph& graph) { return giveUnsigned(graph, i); });
}

}  // namespace lowerdeck
