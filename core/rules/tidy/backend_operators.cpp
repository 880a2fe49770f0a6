// Into and out of the operators that the passes between work on.

#include "core/graph/patch_builder.h"
#include "core/raise/raise.h"
#include "core/rules/passes.h"
#include "core/rules/tidy/rules.h"

namespace lowerdeck {
namespace {

// One backend's Quantize or Dequantize  =>  the target's
Outcome adoptConversion(const Graph& graph, const Node& node, const Backend& backend) {
  if (!node.isOneOf({OpKind::Quantize, OpKind::Dequantize}) ||
      node.traits().backend == backend.prefix())
    return noMatch();
  const Op op = backend.operatorOf(node.kind());
  PatchBuilder patch(graph, node);
  const ValueId result = patch.rewrite(op, node.inputs);
  patch.setQuantizationLike(result, node.output());
  patch.replace(node.output(), result);
  return patch.finish(Claim::Exact, "The {} '{}' is now a {}.", node.op.typeName(), node.name,
                      op.typeName());
}

}  // namespace

// Shapes are folded as it goes, since many operators can be spelled only once theirs are known.
std::vector<Rule> importingRules(const Backend& backend) {
  std::vector<Rule> rules = tidyingRules();
  rules.push_back({{"unroll-loop", "Unroll Loop", "Unroll"}, unrollLoop});
  rules.push_back(raisingRule({.keepsMerged = true,
                               .quantize = backend.operatorOf(OpKind::Quantize),
                               .dequantize = backend.operatorOf(OpKind::Dequantize)}));
  return rules;
}

Result<void> importModel(Rewriter& rewriter, const PassOptions& options) {
  TRY(fixInputs(rewriter, options));
  return rewriter.run(importingRules(backendOf(rewriter.graph().info().format)));
}

Result<void> lower(Rewriter& rewriter, const PassOptions& options) {
  const Backend& backend = options.target->backend();
  TRY(rewriter.run({{{"adopt-conversion", "Conversion of the target", "Lower"},
                     [&](const Graph& graph, const Node& node) {
                       return adoptConversion(graph, node, backend);
                     }}}));
  return backend.lower(rewriter, options.target);
}

}  // namespace lowerdeck
