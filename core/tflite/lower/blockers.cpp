#include "core/tflite/lower/blockers.h"

#include "core/backend/blockers.h"
#include "core/base/option_text.h"
#include "core/tflite/lower/families.h"
#include "core/tflite/ops/weight_support.h"

namespace lowerdeck {
namespace {

bool isTflite(const Node& node) {
  return tfl::builtinOf(node.op) && std::ranges::all_of(node.bodies, [](const Body& body) {
           return std::ranges::all_of(body.graph->nodes(),
                                      [](const Node* inner) { return isTflite(*inner); });
         });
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
  if (target->hasNpu && node.traits().filters && check(tfl::litert()) &&
      !areAsymmetric(graph.type(node.input(1)))) {
    wayOut = fmt::format("Give {}.", optionText("quantize", "int8"));
  } else if (check(tfl::litert())) {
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

}  // namespace

std::vector<Blocker> findBlockers(const Timeline& timeline, Target target) {
  return blockersOf(
      timeline,
      {.name = "TFLite",
       .runtime = target->title,
       .takesFreeSizes = target->takesFreeSizes,
       .takesInput =
           [&](const TensorType& type) {
             return tfl::hasKernel(target, tfl::Builtin::RESHAPE, type);
           },
       .isLowered = isTflite,
       .hasRule = [](const Node& node, const Declined*) { return lowering::hasRoute(node.op); },
       .reasonAgainst =
           [&](const Node& node) {
             return reasonAgainstLowered(timeline, node, *tfl::builtinOf(node.op), target);
           }});
}

}  // namespace lowerdeck
