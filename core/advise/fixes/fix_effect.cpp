#include "core/advise/fixes/fix_effect.h"

#include <algorithm>
#include <set>

#include "core/advise/fixes/range_search.h"
#include "core/advise/fixes/score.h"
#include "core/base/text.h"
#include "core/project/cached.h"
#include "core/project/export.h"
#include "core/project/pipeline.h"
#include "core/project/quantization_stage.h"
#include "core/project/samples/checked_samples.h"
#include "core/rules/fixes/fixes.h"
#include "core/rules/fixes/layer_names.h"

namespace lowerdeck {
namespace {

Result<RealRange> searchLimits(const Conversion& quantized, const Fix& fix, const Task& task) {
  if (fix.layers.size() != 1) return fail("A range is searched for one layer at a time.");
  const ValueId id = LayerNames(quantized.timeline, quantized.floatGraph).valueOf(fix.layers[0]);
  if (id == ValueId::None) return fail("{}", kNoSuchLayer);
  const std::map<ValueId, QuantParams> codings = int8CodingsOf(quantized);
  if (!codings.contains(id) || !quantized.calibration) return fail("Its output is not int8.");
  if (!hasSearchableRange(quantized.floatGraph, id)) {
    return fail("Its output has no range of its own.");
  }
  const SensitivityAnalysis model = TRY(SensitivityAnalysis::create(quantized, task));
  const SampleSet samples = TRY(openCalibration(quantized, task));
  const FoundRange found = TRY(searchRanges(model, {{id, codings.at(id)}}, samples, task)).at(id);
  if (found.savedNoise <= 0) return fail("No other range gives the outputs less error.");
  return found.range;
}

// The sentences of the steps that are the fix's own doing.
std::vector<std::string> stepsOf(const Fix& fix, const Conversion& before,
                                 const Conversion& after) {
  const std::string rule = fix.kind == FixKind::SetTypes ? "quantize-node" : spellingOf(fix.kind);
  std::set<std::string> known;
  for (int64_t i = 0; i < before.timeline.stepCount(); ++i) {
    known.insert(before.timeline.step(i).patch.reason);
  }
  std::vector<std::string> sentences;
  for (int64_t i = 0; i < after.timeline.stepCount(); ++i) {
    const Step& step = after.timeline.step(i);
    if (step.rule.name == rule && !known.contains(step.patch.reason)) {
      sentences.push_back(step.patch.reason);
    }
  }
  return sentences;
}

Result<void> checkChangesTheFile(const Conversion& before, const Conversion& after) {
  const std::string old = TRY(exportBytes(before, before.recipe.deviceFormat()));
  if (TRY(exportBytes(after, after.recipe.deviceFormat())) != old) return {};
  std::vector<std::string> reasons = after.notes;
  std::erase_if(reasons, [&](const auto& note) { return std::ranges::count(before.notes, note); });
  return fail("{}", reasons.empty() ? "It would change nothing." : listText(reasons, " "));
}

Result<FixEffect> convertAndScore(const Conversion& quantized, const Fix& fix, const Task& task) {
  const Recipe& recipe = quantized.recipe;
  if (!quantized.isQuantized() || recipe.quantize == Precision::Float) {
    return fail("A fix needs a quantized model.");
  }
  if (recipe.samples.empty() && recipe.calibration.empty()) return fail("Measuring needs samples.");
  FixEffect effect{.fix = fix};
  if (fix.kind == FixKind::SearchRange && !fix.limits) {
    effect.fix.limits = TRY(searchLimits(quantized, fix, task));
  }
  effect.recipe = withFix(recipe, effect.fix);
  const Conversion fixed = *TRY(Pipeline(quantized, effect.recipe).finish(task));
  TRY(checkChangesTheFile(quantized, fixed));
  effect.steps = stepsOf(fix, quantized, fixed);
  if (const size_t count = fixed.repairs.widenings.size();
      count != quantized.repairs.widenings.size()) {
    effect.steps.insert(effect.steps.begin(),
                        fmt::format("The default repairs change with it: they widen {}, not {}.",
                                    countText(static_cast<int64_t>(count), "place"),
                                    quantized.repairs.widenings.size()));
  }

  const SampleSet samples = TRY(openChecked(recipe.judgingSource(), quantized, task));
  const Scorer scorer = TRY(Scorer::create(unfixedGraphOf(quantized), samples, task));
  effect.before = TRY(scoreOf(quantized, scorer, task));
  effect.after = TRY(scoreOf(fixed, scorer, task));
  return effect;
}

}  // namespace

double FixEffect::gainDb() const {
  if (fix.kind != FixKind::SplitOutput || before.parts.empty()) return after.sqnrDb - before.sqnrDb;
  const auto worst = std::ranges::min_element(before.parts, {}, &PartScore::sqnrDb);
  return after.parts.at(worst - before.parts.begin()).sqnrDb - worst->sqnrDb;
}

bool FixEffect::helps() const {
  constexpr double kVisibleDb = 0.05;
  const bool hasMetric = before.task.main() && after.task.main();
  const double change =
      hasMetric ? after.task.main()->converted - before.task.main()->converted : 0;
  return compareAtTask(before.task, after.task) > 0 || (change >= 0 && gainDb() > kVisibleDb);
}

CACHED_FIELDS(ArenaMoment, node, liveBytes)
CACHED_FIELDS(ArenaTensor, value, bytes)
CACHED_FIELDS(ArenaEstimate, plannedBytes, persistentBytes, moments, peak, atPeak)
CACHED_FIELDS(Footprint, flashBytes, arena, time)

// Without its recipe, which follows from the fix.
template <class Archive>
void serialize(Archive& archive, FixEffect& effect) {
  auto& [fix, recipe, before, after, steps] = effect;
  archive(fix, steps);
  for (Score* score : {&before, &after}) archive(static_cast<Fidelity&>(*score), score->footprint);
}

Result<FixEffect> measureFix(const Conversion& quantized, const Fix& fix, const Task& task) {
  FixEffect effect =
      TRY(cachedOr<FixEffect>(quantized, quantized.recipe, "fix " + serialized(fix), task,
                              [&] { return convertAndScore(quantized, fix, task); }));
  effect.recipe = withFix(quantized.recipe, effect.fix);
  return effect;
}

}  // namespace lowerdeck
