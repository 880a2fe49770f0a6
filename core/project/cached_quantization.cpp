#include "core/project/cached_quantization.h"

#include "core/project/cached.h"
#include "core/project/quantization_stage.h"
#include "core/rules/quantize/quantize.h"

namespace lowerdeck {

// All that quantization learns from samples.
struct QuantizationResults {
  std::shared_ptr<const Calibration> calibration;
  Repairs repairs;
  FittedLayers fits;
  std::optional<Fidelity> fidelity;
};

CACHED_FIELDS(ActivationStatistics, min, max, histogram, channels, seenBySoftmax)
CACHED_FIELDS(Calibration, sampleCount, notes, values, unequalized, factors)
CACHED_FIELDS(Widening, kind, site, nodes, cause, ranges, to, floatWeights, usualSteps)
CACHED_FIELDS(Repairs, widenings, fixes)
CACHED_FIELDS(IntegerRange, min, max)
CACHED_FIELDS(QuantParams, scales, zeroPoints, axis, block, offsets, codes)
CACHED_FIELDS(FittedLayer, codes, quant, bias, sqnrBeforeDb, sqnrAfterDb)
CACHED_FIELDS(QuantizationResults, calibration, repairs, fits, fidelity)

Result<Conversion> quantizeOrRecall(const Conversion& lowered, const Task& task,
                                    const std::function<Result<Conversion>()>& learn) {
  Recipe recipe = lowered.recipe;
  if (!lowered.cache || recipe.calibration.empty()) return learn();
  recipe.samples.clear();
  recipe.labels.clear();
  std::optional<Conversion> learned;
  const auto compute = [&]() -> Result<QuantizationResults> {
    learned = TRY(learn());
    // Any other calibration was only handed on from an earlier recipe.
    const bool calibrates = needsCalibration(lowered.floatGraph, lowered.schemes);
    return QuantizationResults{calibrates ? learned->calibration : nullptr, learned->triedRepairs,
                               learned->fits, learned->fidelity};
  };
  QuantizationResults results =
      TRY(cachedOr<QuantizationResults>(lowered, recipe, "quantization", task, compute));
  if (learned) return std::move(*learned);

  Conversion conversion = lowered;
  if (results.calibration) conversion.calibration = results.calibration;
  conversion = TRY(quantizeWith(conversion, results.repairs, {.fits = &results.fits}, task));
  conversion.fidelity = std::move(results.fidelity);
  return conversion;
}

}  // namespace lowerdeck
