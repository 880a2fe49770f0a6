#pragma once

#include "core/rewrite/rewriter.h"
#include "core/rules/options.h"

namespace lowerdeck {

// Both fail on an option that does not fit the model.
Result<void> checkInputOptions(const Graph& source, const PassOptions& options);
Result<void> fixInputs(Rewriter& rewriter, const PassOptions& options);

Outcome removeDeadNode(const Graph& graph, const Node& node);
Outcome liftConstantNode(const Graph& graph, const Node& node);
Outcome removeIdentity(const Graph& graph, const Node& node);
Outcome upgradeOperator(const Graph& graph, const Node& node);
Outcome foldShape(const Graph& graph, const Node& node);
Outcome foldConstants(const Graph& graph, const Node& node);
Outcome inlineIf(const Graph& graph, const Node& node);
Outcome unrollLoop(const Graph& graph, const Node& node, int64_t mostRuns);
bool bodyFitsLoop(const Node& loop);
Outcome refineShape(const Graph& graph, const Node& node);
Outcome spellAsReshape(const Graph& graph, const Node& node);
Outcome checkMeaning(const Graph& graph, const Node& node);
Outcome checkNode(const Graph& graph, const Node& node);

// Other passes leave work for these too.
std::vector<Rule> tidyingRules();
// Those, and the ones that turn a backend's operators into ONNX's and the merged ones.
std::vector<Rule> importingRules(const Backend& backend);
inline Rule unrollingRule(int64_t mostRuns = std::numeric_limits<int32_t>::max()) {
  return {{"unroll-loop", "Unroll Loop", "Unroll"},
          [=](const Graph& graph, const Node& node) { return unrollLoop(graph, node, mostRuns); }};
}
inline const Rule kCheckNode{{"check-node", "Check node", "Check"}, checkNode};
inline const Rule kFoldConstants{{"fold-constants", "Fold constants", "Fold"}, foldConstants};
inline const Rule kRemoveIdentity{{"remove-identity", "Remove identity", "Remove"}, removeIdentity};

}  // namespace lowerdeck
