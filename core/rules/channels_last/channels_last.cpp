#include <numeric>

#include "core/rules/channels_last/plan.h"
#include "core/rules/channels_last/rules.h"
#include "core/rules/passes.h"
#include "core/rules/tidy/rules.h"

namespace lowerdeck {
namespace {

void applyToPorts(Rewriter& rewriter, const RuleInfo& rule, const std::vector<size_t>& indices,
                  Outcome (*attempt)(const Graph&, size_t)) {
  for (const size_t index : indices) {
    rewriter.apply(rule, [&](const Graph& graph) { return attempt(graph, index); });
  }
}

std::vector<size_t> allIndices(const std::vector<Port>& ports) {
  std::vector<size_t> indices(ports.size());
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

}  // namespace

Result<void> moveChannelsLast(Rewriter& rewriter, const PassOptions& options) {
  applyToPorts(rewriter, {"float32-input", "Input to float32", "float32 for"},
               allIndices(rewriter.graph().inputs()), widenInput);
  applyToPorts(rewriter, {"float32-output", "Output to float32", "float32 for"},
               allIndices(rewriter.graph().outputs()), widenOutput);
  TRY(rewriter.run({{{"merge-pool", "Merge pool", "Merge"}, mergePool}}));
  TRY(rewriter.run({
      {{"read-past-shuffles", "Read past channel shuffles", "Unshuffle"}, readPastShuffles},
      {{"fold-channel-order", "Fold channel order into weights", "Order into"}, foldChannelOrder},
      {{"group-filters", "Group filters by their readers", "Group"}, groupFilters},
  }));

  AxisOrderPlan plan = planAxisOrder(rewriter.graph(), options.ioLayout);
  applyToPorts(rewriter, {"channels-last-input", "Input to channels last", "Input"}, plan.inputs,
               moveInput);
  const auto movePlanned = [&](const Graph& graph, const Node& node) {
    return plan.nodes.erase(node.id) > 0 ? moveNode(graph, node) : noMatch();
  };
  TRY(rewriter.run({{{"channels-last", "Move to channels last", "Move"}, movePlanned}}));
  applyToPorts(rewriter, {"channels-last-output", "Output to channels last", "Output"},
               plan.outputs, moveOutput);

  TRY(rewriter.run({
      {{"merge-transposes", "Merge transposes", "Merge"}, mergeTransposes},
      kTransposeAsReshape,
      {{"merge-rearrangements", "Merge transposes across reshapes", "Merge"}, mergeRearrangements},
      {{"merge-reshapes", "Merge reshapes", "Merge"}, mergeReshapes},
      {{"fold-transpose", "Fold transpose into dense layer", "Transpose into"},
       [&](const Graph& graph, const Node& node) {
         return foldTransposeIntoDense(graph, node, options.sharedWeights);
       }},
      kRemoveIdentity,
  }));
  return rewriter.run({{{"keep-transpose", "Keep transpose", "Keep"}, explainTranspose}});
}

}  // namespace lowerdeck
