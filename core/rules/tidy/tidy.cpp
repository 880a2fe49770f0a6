#include "core/rules/passes.h"
#include "core/rules/tidy/rules.h"

namespace lowerdeck {

std::vector<Rule> tidyingRules() {
  return {
      {{"remove-dead-node", "Remove unused node", "Unused"}, removeDeadNode},
      {{"lift-constant", "Constant node to constant", "Constant"}, liftConstantNode},
      {{"fold-shape", "Fold shape", "Shape of"}, foldShape},
      kFoldConstants,
      {{"upgrade-operator", "Upgrade operator", "Upgrade"}, upgradeOperator},
      kRemoveIdentity,
      {{"inline-if", "Inline If", "Inline"}, inlineIf},
      {{"refine-shape", "Work out a shape", "Shape of"}, refineShape},
      {{"spell-as-reshape", "Spell as Reshape", "Reshape for"}, spellAsReshape},
  };
}

Result<void> tidy(Rewriter& rewriter, const PassOptions& options) {
  TRY(rewriter.run({{{"check-meaning", "Check opset and attributes", "Check"}, checkMeaning}}));
  rewriter.finish();
  if (!rewriter.timeline().findPass(kImportPass.info.name)) TRY(fixInputs(rewriter, options));
  TRY(rewriter.run(tidyingRules()));
  return rewriter.run({kCheckNode});
}

}  // namespace lowerdeck
