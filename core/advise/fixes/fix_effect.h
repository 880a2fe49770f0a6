#pragma once

#include <string>
#include <vector>

#include "core/advise/fixes/score.h"

namespace lowerdeck {

// "Equalize the channels of 'conv3'"
std::string titleOf(const Fix& fix);

// The recipe with the fix in it. One that it has already is not added again.
Recipe withFix(Recipe recipe, const Fix& fix);

// The recipe's fixes, and a SetTypes for each pair of types that single layers were given.
std::vector<Fix> appliedFixes(const Recipe& recipe);
// `fix` is one of those.
Recipe withoutFix(Recipe recipe, const Fix& fix);

struct FixEffect {
  Fix fix;        // With the limits that a SearchRange found.
  Recipe recipe;  // To accept the fix, adopt this.
  Score before;
  Score after;
  std::vector<std::string> steps;  // The sentence of each step that it makes or changes.

  // In SQNR. A split is made for the part that is worst off, so it counts by that one.
  double gainDb() const;
  // It clearly does the task better, or else gains SQNR and does the task no worse.
  bool helps() const;
};

// Converts again with the fix, and judges both on the recipe's samples, or else on its calibration
// data. Fails with the reason if the fix changes nothing or the target cannot run the result.
Result<FixEffect> measureFix(const Conversion& quantized, const Fix& fix, const Task& task);

}  // namespace lowerdeck
