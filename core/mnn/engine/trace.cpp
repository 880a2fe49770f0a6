#include <cmath>

#include "core/graph/patch.h"
#include "core/mnn/engine/engine.h"
#include "core/mnn/engine/rescaling.h"
#include "core/mnn/lower/lowered.h"

namespace lowerdeck::mnn {

Result<ArithmeticTrace> traceArithmetic(const Backend& base, const Graph& graph, const Node& node,
                                        std::span<const Tensor> inputs, int64_t outputIndex,
                                        const FloatOperands& floats) {
  Node layer = node;
  layer.op = node.as<Lowered>()->meaning;
  const Graph alone =
      graph.apply({.rewired = {std::make_shared<const Node>(layer)}, .ids = graph.ids()});
  ArithmeticTrace trace =
      TRY(base.traceArithmetic(alone, layer, inputs, outputIndex, Rounding::Single, floats));

  const QuantParams& output = *graph.type(node.output()).quant;
  const Rescaling rescaling =
      rescalingOf(*graph.type(node.input(0)).quant, *graph.type(node.input(1)).quant,
                  graph.findValue(node.input(2)), output, graph.shape(node.output()).back(),
                  node.is(OpKind::DepthwiseConv));
  const int64_t c = trace.channel;
  const float steps =
      (static_cast<float>(trace.sum.integer) + rescaling.before[c]) * rescaling.factors[c] +
      rescaling.after[c];
  const IntegerRange codes = codesWithin(output, node.traits().activation);
  const auto setCode = [&](TracedNumber& number, int64_t code, int64_t shown) {
    number.integer = shown;
    number.real = output.realOf(0, static_cast<double>(code));
  };
  const int64_t code = std::llround(steps);
  setCode(trace.rescaled, code, code - output.zeroPoint());
  setCode(trace.unclamped, code, code);
  setCode(trace.result, std::clamp(code, codes.min, codes.max),
          std::clamp(code, codes.min, codes.max));
  trace.clamp = {static_cast<int32_t>(codes.min), static_cast<int32_t>(codes.max)};
  trace.factor = rescaling.factors[c];
  return trace;
}

}  // namespace lowerdeck::mnn
