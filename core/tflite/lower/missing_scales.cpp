#include "core/tflite/lower/missing_scales.h"

#include <algorithm>
#include <map>

#include "core/graph/patch_builder.h"
#include "core/tflite/ops/quantize.h"

namespace lowerdeck::lowering {
namespace {

ValueId addRealNumbers(PatchBuilder& patch, const Value& codes) {
  const ValueId numbers =
      codes.constant ? patch.realConstant(codes.id) : patch.add(tfl::Dequantize{}, {codes.id});
  patch.setDerivation(numbers, {codes.id});
  return numbers;
}

}  // namespace

Outcome computeInFloat(const Graph& graph, const Node& node) {
  if (!tfl::builtinOf(node.op) || node.as<tfl::Quantize>() || node.as<tfl::Dequantize>()) {
    return noMatch();
  }
  ValueIds operands = node.reads();
  operands.insert(operands.end(), node.outputs.begin(), node.outputs.end());
  const auto isCoded = [&](ValueId id) { return graph.type(id).quant.has_value(); };
  const auto real = std::ranges::find(operands, ElementType::Float32,
                                      [&](ValueId id) { return graph.type(id).element; });
  if (real == operands.end() || std::ranges::none_of(operands, isCoded)) return noMatch();

  PatchBuilder patch(graph, node);
  std::map<ValueId, ValueId> numbers;
  ValueIds inputs = node.inputs;
  for (ValueId& input : inputs) {
    if (input == ValueId::None || !isCoded(input)) continue;
    if (!numbers.contains(input)) numbers[input] = addRealNumbers(patch, graph.value(input));
    input = numbers[input];
  }
  const ValueIds results =
      patch.rewriteMany(node.op, inputs, static_cast<int>(node.outputs.size()));
  for (size_t i = 0; i < results.size(); ++i) {
    const ValueId old = node.outputs[i];
    patch.replace(old, isCoded(old) ? patch.add(tfl::Quantize{}, {results[i]}) : results[i]);
  }
  return patch.finish(Claim::Rounding,
                      "'{}' computes in float, since the model gives '{}' no scale.", node.name,
                      graph.value(*real).name);
}

}  // namespace lowerdeck::lowering
