#include "core/rules/quantize/quantize.h"

#include "core/rules/quantize/conversions.h"
#include "core/rules/quantize/quantize_node.h"

namespace lowerdeck {
namespace {

constexpr RuleInfo kQuantizeNode{"quantize-node", "Quantize to int8", "Quantize"};
constexpr RuleInfo kSkipFloatDetour{"skip-float-detour", "Stay in integers", "Shorten"};
constexpr RuleInfo kQuantizeInput{"quantize-input", "Take a quantized input", "Quantize input"};
constexpr RuleInfo kQuantizeOutput{"quantize-output", "Give a quantized output", "Quantize output"};

}  // namespace

bool needsCalibration(const Graph& graph, Target target) {
  return std::ranges::any_of(floatNodesOf(graph, target),
                             [](const FloatNode& node) { return node.form.has_value(); });
}

Result<void> quantize(Rewriter& rewriter, const Calibration& calibration, Target target) {
  const Graph floatGraph = rewriter.graph();
  const QuantizationPlan plan = planInt8(floatGraph, calibration, target);
  int64_t done = 0;
  for (const Node* node : floatGraph.executionOrder()) {
    if (!plan.contains(node->id)) continue;
    TRY(rewriter.task().report("Quantizing", done++, std::ssize(plan)));
    const auto attempt = [&](const Graph& graph) -> Outcome {
      return quantizeNode(graph, graph.node(node->id), TRY(plan.at(node->id)));
    };
    rewriter.apply(kQuantizeNode, attempt, node->id);
  }
  return rewriter.run({{kSkipFloatDetour, skipFloatDetour}});
}

Result<void> quantizePorts(Rewriter& rewriter) {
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
    rewriter.apply(
        kQuantizeOutput, [=](const Graph& graph) { return giveCodesAtOutput(graph, i); },
        producer ? producer->id : NodeId::None);
  }
  return rewriter.run({{kSkipFloatDetour, skipFloatDetour}});
}

}  // namespace lowerdeck
