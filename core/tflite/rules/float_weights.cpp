#include "core/tflite/rules/float_weights.h"
#include "core/graph/patch_builder.h"
#include "core/tensor/real_constant.h"
#include "core/tflite/ops/densify.h"
#include "core/tflite/ops/quantize.h"

namespace lowerdeck {
namespace {

constexpr RuleInfo kStoreDense{"store-dense", "Store sparse weights dense", "Densify"};
constexpr RuleInfo kStoreFloat{"store-float", "Store weights as float32", "Float weights of"};

// Constant -> DENSIFY  =>  the constant, which the reader has made dense
Outcome storeDense(const Graph& graph, const Node& node) {
  if (!node.as<tfl::Densify>() || !graph.constant(node.input(0))) return noMatch();
  PatchBuilder patch(graph, node);
  patch.replace(node.output(), node.input(0));
  return patch.finish(Claim::Exact, "'{}' is now stored with its zeros.",
                      graph.value(node.input(0)).name);
}

// Constant -> DEQUANTIZE  =>  a float32 constant
Outcome foldDequantize(const Graph& graph, const Node& node) {
  if (!node.as<tfl::Dequantize>() || !graph.constant(node.input(0))) return noMatch();
  const Value& stored = graph.value(node.input(0));
  PatchBuilder patch(graph, node);
  patch.replace(node.output(), patch.constant(realConstant(stored.constant, stored.type)));
  return patch.finish(Claim::Exact, "'{}' is now stored as float32 instead of {}.", stored.name,
                      nameOf(stored.type.element));
}

// Dynamic-range layer  =>  the layer with float32 weights
Outcome widenHybridWeights(const Graph& graph, const Node& node) {
  const std::optional<tfl::Builtin> builtin = tfl::builtinOf(node.op);
  if (!builtin || node.as<tfl::Dequantize>() || node.outputs.size() != 1 ||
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

}  // namespace

Result<void> restoreFloatWeights(Rewriter& rewriter) {
  return rewriter.run({{kStoreDense, storeDense},
                       {kStoreFloat, foldDequantize},
                       {kStoreFloat, widenHybridWeights}});
}

}  // namespace lowerdeck
