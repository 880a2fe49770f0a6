#include "core/project/quantization_stage.h"

#include <algorithm>

#include "core/base/option_text.h"
#include "core/project/choices.h"
#include "core/project/editing/replay.h"
#include "core/project/samples/checked_samples.h"
#include "core/rules/fixes/fixes.h"
#include "core/rules/fixes/layer_names.h"
#include "core/rules/fixes/refit.h"
#include "core/rules/fixes/widen.h"
#include "core/rules/quantize/overrides.h"
#include "core/rules/quantize/quantize.h"
#include "core/samples/sample_set.h"

namespace lowerdeck {
namespace {

Result<Calibration> runCalibration(const Conversion& conversion, const SampleSet* samples,
                                   const Task& task) {
  return calibrate(conversion.floatGraph, TRY(givenOrOpened(conversion, samples, task)), task);
}

bool hasFix(std::span<const Fix> fixes, FixKind kind) {
  return std::ranges::count(fixes, kind, &Fix::kind) > 0;
}

// The recipe's, with patterns spelled out, and then the repairs'.
std::vector<Fix> fixesOf(const Conversion& conversion) {
  std::vector<Fix> fixes = conversion.recipe.fixes;
  std::optional<LayerNames> names;
  for (Fix& fix : fixes) {
    if (fix.layers.empty()) continue;
    if (!names) names.emplace(conversion.timeline);
    for (const std::string& name : std::exchange(fix.layers, {})) {
      std::ranges::copy(names->expand(name), std::back_inserter(fix.layers));
    }
  }
  std::ranges::copy(conversion.repairs.fixes, std::back_inserter(fixes));
  return fixes;
}

void addToSchemes(const Widening& widening, Conversion& conversion) {
  SchemeRequest& request = conversion.schemes;
  for (const auto& [id, layer] : overridesFor(widening, conversion.floatGraph, request)) {
    request.overrides[id].weights = layer.weights;
    request.overrides[id].activations = layer.activations;
  }
  for (const auto& [id, range] : widening.ranges) request.knownRanges[id] = range;
}

const Calibration& calibrationOrNone(const Conversion& conversion) {
  static const Calibration kNone;
  return needsCalibration(conversion.floatGraph, conversion.schemes) ? *conversion.calibration
                                                                     : kNone;
}

// Equalizing changes the activations, so the samples run again unless `earlier` has seen them so.
Result<ValueIds> equalizeAndCalibrate(Conversion& conversion, Rewriter& rewriter,
                                      std::span<const Fix> fixes,
                                      const std::shared_ptr<const Calibration>& earlier,
                                      const SampleSet* samples) {
  Equalized equalized = TRY(equalize(rewriter, fixes, conversion.schemes,
                                     calibrationOrNone(conversion), conversion.notes));
  if (equalized.factors.empty()) return ValueIds();
  conversion.floatMuls = std::move(equalized.floatMuls);
  adoptFloatResult(conversion);
  if (earlier && earlier->factors == equalized.factors) {
    conversion.calibration = earlier;
    return equalized.values;
  }
  Calibration calibration = TRY(runCalibration(conversion, samples, rewriter.task()));
  calibration.unequalized = conversion.calibration;
  calibration.factors = std::move(equalized.factors);
  conversion.calibration = std::make_shared<const Calibration>(std::move(calibration));
  return equalized.values;
}

}  // namespace

void adoptFloatResult(Conversion& conversion) {
  const Recipe& recipe = conversion.recipe;
  conversion.floatSteps = conversion.timeline.stepCount();
  conversion.floatGraph = conversion.timeline.result();
  conversion.schemes = schemeRequestFor(conversion.timeline, recipe.quantize, recipe.passes.target,
                                        recipe.quantization);
  for (const NodeId id : conversion.floatMuls) {
    conversion.schemes.overrides[id] = {.activations = ActivationType::Float};
  }
  for (const Widening& widening : conversion.repairs.widenings) addToSchemes(widening, conversion);
}

bool prefersIntegers(const Recipe& recipe) {
  return !recipe.allowsFloats() || !recipe.passes.target->runsFloat ||
         recipe.effectiveIoType() != IoType::Float;
}

Skips repairSkipsOf(const Recipe& recipe) {
  Skips skips{.rules = skipsOf(recipe).rules};
  std::erase_if(skips.rules, [](const RuleSite& site) { return !isRepairRule(site.first); });
  return skips;
}

Result<SampleSet> givenOrOpened(const Conversion& conversion, const SampleSet* samples,
                                const Task& task) {
  return samples ? Result<SampleSet>(*samples) : openCalibration(conversion, task);
}

Result<SampleSet> openCalibration(const Conversion& conversion, const Task& task) {
  const Recipe& recipe = conversion.recipe;
  if (recipe.calibration.empty()) {
    return fail("{} needs calibration samples. Give {} pictures, sound, an .npy or an .npz.",
                needsSamples(recipe.quantize) ? spellingOf(recipe.quantize)
                : needsCalibration(conversion.floatGraph, conversion.schemes)
                    ? "A layer with integer activations"
                    : "Fitting weights",
                optionText("calibration"));
  }
  SampleSet samples = TRY(openChecked(recipe.calibrationSource(), conversion, task));
  if (TRY(samples.isBlank())) {
    return fail(
        "{}: {}, so the ranges would fit no real input. Calibrate on a hundred or so typical ones.",
        recipe.calibration.string(),
        samples.arePictures() ? "each picture is of one colour" : "it holds one number throughout");
  }
  return samples;
}

Result<void> fixAndCalibrate(Conversion& conversion, const Repairs& repairs,
                             const LearningSamples& samples, const Task& task) {
  const Recipe& recipe = conversion.recipe;
  conversion.repairs.fixes = repairs.fixes;
  const std::vector<Fix> fixes = fixesOf(conversion);
  std::optional<Rewriter> opened;
  const auto rewriter = [&]() -> Rewriter& {
    return opened ? *opened
                  : opened.emplace(conversion.timeline, kFixPass, task, repairSkipsOf(recipe));
  };
  if (hasFix(fixes, FixKind::SplitOutput)) splitOutputs(rewriter(), fixes, conversion.notes);
  adoptFloatResult(conversion);

  const std::shared_ptr<const Calibration> earlier = conversion.calibration;
  if (earlier && earlier->unequalized) conversion.calibration = earlier->unequalized;
  std::vector<Widening> widenings;
  if (needsCalibration(conversion.floatGraph, conversion.schemes)) {
    if (!earlier) {
      conversion.calibration =
          std::make_shared<const Calibration>(TRY(runCalibration(conversion, samples.all, task)));
    }
    widenings = findMasks(conversion.floatGraph, conversion.schemes, *conversion.calibration);
  }
  for (Widening& mask : widenings) {
    if (prefersIntegers(recipe)) mask.to = ActivationType::Int8;
  }
  std::ranges::copy(repairs.widenings, std::back_inserter(widenings));
  for (const Widening& widening : widenings) {
    if (!widen(rewriter(), widening, conversion.schemes)) continue;
    addToSchemes(conversion.repairs.widenings.emplace_back(widening), conversion);
  }
  if (!widenings.empty()) adoptFloatResult(conversion);

  ValueIds equalized;
  if (hasFix(fixes, FixKind::Equalize)) {
    equalized = TRY(equalizeAndCalibrate(conversion, rewriter(), fixes, earlier, samples.all));
  }
  if (opened) opened->finish();
  conversion.schemes.fixes =
      fixRequestFor(conversion.timeline, fixes, conversion.schemes, calibrationOrNone(conversion),
                    equalized, repairSkipsOf(recipe), conversion.notes);
  conversion.schemes.fixes.fitsQuickly = samples.fitting != nullptr;
  return {};
}

Result<void> quantizeLayers(Conversion& conversion, Rewriter& rewriter,
                            const LearningSamples& samples) {
  const Calibration& calibration = calibrationOrNone(conversion);
  const auto notes = std::back_inserter(conversion.notes);
  std::ranges::copy(calibration.notes, notes);
  const auto refit = [&]() -> Result<void> {
    if (conversion.schemes.fixes.refits.empty()) return {};
    if (samples.fits) {
      conversion.fits = *samples.fits;
      repeatFits(rewriter, conversion.floatGraph, conversion.fits);
      return {};
    }
    const SampleSet fitting = TRY(givenOrOpened(
        conversion, samples.fitting ? samples.fitting : samples.all, rewriter.task()));
    conversion.fits = TRY(refitLayers(rewriter, conversion.floatGraph, conversion.schemes, fitting,
                                      conversion.recipe.rounding));
    return {};
  };
  std::ranges::copy(TRY(quantize(rewriter, calibration, conversion.schemes, refit)), notes);
  return {};
}

Graph unfixedGraphOf(const Conversion& conversion) {
  const PassRecord* pass = conversion.timeline.findPass(kFixPass.name);
  return pass ? conversion.timeline.graphAt(pass->begin) : conversion.floatGraph;
}

std::pair<Graph, const Calibration&> unequalizedOf(const Conversion& conversion) {
  const Calibration& calibration = *conversion.calibration;
  if (!calibration.unequalized) return {conversion.floatGraph, calibration};
  const Timeline& timeline = conversion.timeline;
  int64_t step = timeline.findPass(kFixPass.name)->begin;
  while (timeline.step(step).rule.name != spellingOf(FixKind::Equalize)) ++step;
  return {timeline.graphAt(step), *calibration.unequalized};
}

}  // namespace lowerdeck
