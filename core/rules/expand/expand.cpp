#include <algorithm>
#include "core/base/text.h"
#include "core/ops/onnx/schema.h"
#include "core/rules/expand/expansion.h"
#include "core/rules/expand/rules.h"
#include "core/rules/passes.h"
#include "core/rules/remove_casts/rules.h"
#include "core/rules/tidy/rules.h"

namespace lowerdeck {
namespace {

// A composite operator  =>  simpler ones
Outcome expandOperator(const Graph& graph, const Node& node) {
  using namespace expansion;
  static const Expansions kExpansions = [] {
    Expansions all;
    for (const auto family :
         {definedExpansions, fourierExpansions, indexingExpansions, samplingExpansions,
          runtimeExpansions, attentionExpansions, quantizedExpansions})
      all.merge(family());
    return all;
  }();
  const auto* op = node.as<OnnxOp>();
  const auto found = op && !isOutdated(*op) ? kExpansions.find(op->name()) : kExpansions.end();
  if (found == kExpansions.end()) return noMatch();
  const Expansion& expansion = found->second;
  TRY(op->infer(graph.operands(node), static_cast<int>(node.outputs.size())));
  for (const Attribute& attribute : op->attributes) {
    if (schemaVersionOf(*op) == 0 &&
        fmt::format(" {} ", expansion.attributes).find(" " + attribute.name + " ") ==
            std::string::npos)
      return decline("Its attribute '{}' is not known.", attribute.name);
  }

  PatchBuilder patch(graph, node);
  const Call call{patch, graph, node, *op};
  const Exprs outputs = expansion.outputs(call);
  if (outputs.empty()) return noMatch();
  for (size_t i = 0; i < node.outputs.size(); ++i) {
    if (!call.gives(i)) continue;
    if (i >= outputs.size() || static_cast<ValueId>(outputs[i]) == ValueId::None)
      return decline("Its output {} is read, which is not supported.", i);
    patch.replace(node.outputs[i], outputs[i]);
  }
  Outcome outcome = patch.finish(expansion.claim, "The {} '{}' is now ", op->type, node.name);
  std::vector<std::string> types;
  for (const NodePtr& added : outcome.patch->added) {
    if (std::ranges::count(types, added->op.typeName()) == 0) types.push_back(added->op.typeName());
  }
  constexpr size_t kMostListed = 5;
  outcome.patch->reason += types.empty() ? "a constant."
                           : types.size() <= kMostListed
                               ? listText(types) + "."
                               : fmt::format("{} simpler operators.", outcome.patch->added.size());
  return outcome;
}

}  // namespace

Result<void> expand(Rewriter& rewriter, const PassOptions& options) {
  if (!options.expands) return {};
  const int64_t start = rewriter.timeline().stepCount();
  TRY(rewriter.run({{{"merge-integer-product", "Merge dynamically quantized layer", "Merge"},
                     mergeIntegerProduct},
                    {{"masked-assignment", "Masked assignment to Where", "Where for"},
                     maskedAssignmentAsWhere}}));

  const auto asLoop = [&](const Graph& graph, const Node& node) {
    return recurrenceAsLoop(graph, node, options.target);
  };
  const auto asWhile = [&](const Graph& graph, const Node& node) {
    return loopAsWhile(graph, node, options, rewriter.task());
  };
  std::vector<Rule> rules{
      {{"expand-operator", "Expand operator", "Expand"}, expandOperator},
      {{"dissolve-sequence", "Dissolve sequence", "Dissolve"}, dissolveSequence},
      {{"recurrence-as-loop", "Recurrent layer to Loop", "Loop for"}, asLoop},
      {{"scan-as-loop", "Scan to Loop", "Loop for"}, scanAsLoop},
      options.target->hasControlFlow ? unrollingRule(kMostUnrolledRuns) : unrollingRule()};
  const std::vector<Rule> lastResorts{
      {{"flatten-if", "Open the branches of If", "Branches of"}, flattenIf},
      {{"loop-as-while", "Loop to While", "While for"}, asWhile}};
  // Most models have none of these, and Tidy has been over them.
  TRY(rewriter.run(rules));
  const auto hasBodies = [](const Node* node) { return !node->bodies.empty(); };
  if (rewriter.timeline().stepCount() == start &&
      std::ranges::none_of(rewriter.graph().nodes(), hasBodies))
    return {};

  std::vector<Rule> tidying = tidyingRules();
  tidying.push_back({{"cast-like-to-cast", "CastLike to Cast", "Cast for"}, resolveCastLike});
  rules.insert(rules.begin(), tidying.begin(), tidying.end());
  TRY(rewriter.run(rules));
  rules.insert(rules.end(), lastResorts.begin(), lastResorts.end());
  return rewriter.run(rules);
}

}  // namespace lowerdeck
