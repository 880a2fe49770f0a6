#include "core/project/earlier_calibration.h"

#include "core/run/graph_fingerprints.h"

namespace lowerdeck {

std::shared_ptr<const Calibration> calibrationFor(const Conversion& lowered,
                                                  const Conversion& earlier) {
  if (calibratesAlike(earlier.recipe, lowered.recipe)) return earlier.calibration;
  Recipe retargeted = earlier.recipe;
  retargeted.passes.target = lowered.recipe.passes.target;
  const bool serves = lowered.awaitsQuantization() && calibratesAlike(retargeted, lowered.recipe) &&
                      GraphFingerprints::of(earlier.floatGraph, 0).values ==
                          GraphFingerprints::of(lowered.floatGraph, 0).values;
  return serves ? earlier.calibration : nullptr;
}

}  // namespace lowerdeck
