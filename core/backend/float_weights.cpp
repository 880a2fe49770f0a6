#include "core/backend/float_weights.h"

#include "core/graph/patch_builder.h"
#include "core/run/float/float_engine.h"
#include "core/tensor/real_constant.h"

namespace lowerdeck {
namespace {

// Constant -> DEQUANTIZE  =>  a float32 constant
Outcome foldDequantize(const Graph& graph, const Node& node) {
  if (!node.is(OpKind::Dequantize) || !graph.constant(node.input(0))) return noMatch();
  const Value& stored = graph.value(node.input(0));
  PatchBuilder patch(graph, node);
  patch.replace(node.output(), patch.constant(realConstant(stored.constant, stored.type)));
  return patch.finish(Claim::Exact, "'{}' is now stored as float32 instead of {}.", stored.name,
                      nameOf(stored.type.element));
}

// Dynamic-range layer  =>  the layer with float32 weights
Outcome widenHybridWeights(const Graph& graph, const Node& node) {
  if (node.is(OpKind::None) || node.is(OpKind::Dequantize) || node.outputs.size() != 1 ||
      graph.type(node.output()).element != ElementType::Float32) {
    return noMatch();
  }
  PatchBuilder patch(graph, node);
  ValueIds inputs = node.inputs;
  for (ValueId& input : inputs) {
    if (graph.constant(input)) input = patch.realConstant(input);
  }
  if (inputs == node.inputs) return noMatch();
  patch.replace(node.output(), patch.rewrite(node.op, inputs));
  return patch.finish(Claim::Exact, "The integer weights of '{}' are now stored as float32.",
                      node.name);
}

// The arithmetic that gives blocks their scales and offsets  =>  a constant
Outcome foldUnpacking(const Graph& graph, const Node& node) {
  const auto isReal = [&](ValueId id) { return graph.constant(id) && !graph.type(id).quant; };
  if (!node.isOneOf({OpKind::Add, OpKind::Mul, OpKind::Reshape}) ||
      !std::ranges::all_of(node.inputs, isReal) || graph.isOutput(node.output()))
    return noMatch();
  const Engine engine = TRY(floatEngine(extractRegion(graph, {&node.id, 1}, node.outputs)));
  PatchBuilder patch(graph, node);
  patch.replace(node.output(), patch.constant(TRY(engine.run({}))[0]));
  return patch.finish(Claim::Rounding, "'{}' reads only constants, so it is now one.", node.name);
}

}  // namespace

std::vector<Rule> floatWeightRules() {
  constexpr RuleInfo kStoreFloat{"store-float", "Store weights as float32", "Float weights of"};
  return {{kStoreFloat, foldDequantize},
          {kStoreFloat, widenHybridWeights},
          {kStoreFloat, foldUnpacking}};
}

}  // namespace lowerdeck
