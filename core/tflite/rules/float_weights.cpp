#include "core/tflite/rules/float_weights.h"
#include "core/backend/float_weights.h"
#include "core/graph/patch_builder.h"
#include "core/tflite/ops/densify.h"
#include "core/tflite/ops/opaque.h"

namespace lowerdeck {
namespace {

constexpr RuleInfo kStoreDense{"store-dense", "Store sparse weights dense", "Densify"};

// MediaPipe's transposed convolution  =>  TFLite's own, which can be quantized
Outcome useBuiltinConvolution(const Graph& graph, const Node& node) {
  const auto* custom = node.as<tfl::Opaque>();
  if (!custom || !custom->meaning || custom->type != "Convolution2DTransposeBias") return noMatch();
  PatchBuilder patch(graph, node);
  patch.replace(node.output(), custom->meaning(patch, node.inputs)[0]);
  return patch.finish(Claim::Exact, "The {} '{}' is now a TRANSPOSE_CONV.", custom->type,
                      node.name);
}

// Constant -> DENSIFY  =>  the constant, which the reader has made dense
Outcome storeDense(const Graph& graph, const Node& node) {
  if (!node.as<tfl::Densify>() || !graph.constant(node.input(0))) return noMatch();
  PatchBuilder patch(graph, node);
  patch.replace(node.output(), node.input(0));
  return patch.finish(Claim::Exact, "'{}' is now stored with its zeros.",
                      graph.value(node.input(0)).name);
}

}  // namespace

Result<void> restoreFloatWeights(Rewriter& rewriter) {
  std::vector<Rule> rules = floatWeightRules();
  rules.insert(rules.begin(), {{kStoreDense, storeDense},
                               {{"use-builtin", "Custom operator to a builtin one", "Builtin for"},
                                useBuiltinConvolution}});
  return rewriter.run(rules);
}

}  // namespace lowerdeck
