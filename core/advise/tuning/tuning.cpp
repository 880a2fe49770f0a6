#include "core/advise/tuning/tuning.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/advise/fixes/fix_effect.h"
#include "core/advise/fixes/range_search.h"
#include "core/advise/report/gates.h"
#include "core/advise/tuning/candidates.h"
#include "core/advise/tuning/evidence.h"
#include "core/advise/tuning/goal.h"
#include "core/advise/tuning/mixture.h"
#include "core/advise/tuning/workbench.h"
#include "core/base/option_text.h"
#include "core/project/choices.h"
#include "core/project/export.h"
#include "core/project/pipeline.h"
#include "core/project/quantization_stage.h"
#include "core/project/repair/repair.h"

namespace lowerdeck {
namespace {

constexpr double kWorthAFixDb = 0.1;
constexpr int kBisections = 4;

std::string mixtureTitle(const TuningPoint& point) {
  const Mixture& mixture = point.mixture;
  if (mixture.floatMultiplyAdds > 0)
    return fmt::format("float for {:.0f}% of the multiply-adds", 100 * mixture.floatMultiplyAdds);
  if (mixture.int16Bytes > 0 && mixture.int16Bytes < 1) {
    if (mixture.int16MultiplyAdds == 0)
      return fmt::format("int16 for {:.0f}% of the activations' bytes", 100 * mixture.int16Bytes);
    return fmt::format("int16 for {:.0f}% of the multiply-adds", 100 * mixture.int16MultiplyAdds);
  }
  if (mixture.int4Weights > 0 && mixture.int4Weights < 1) {
    return fmt::format("int4 for {:.0f}% of the weights", 100 * mixture.int4Weights);
  }
  return spellingOf(point.recipe.quantize);
}

std::optional<double> mainMetricOf(const Score& score) {
  if (const TaskMetric* custom = score.task.find(kCustomMetric)) return custom->converted;
  return score.task.main() ? std::optional(score.task.main()->converted) : std::nullopt;
}

TuningPoint titled(TuningPoint point) {
  point.title = mixtureTitle(point);
  return point;
}

class Tuner {
 public:
  Tuner(const Conversion& lowered, const TuningGoal& goal, const Task& task,
        const TuningObserver& observer)
      : lowered_(lowered), goal_(goal), outer_(task), observer_(observer) {
    task_ = {task.stop,
             [this](std::string_view stage, int64_t done, int64_t total) {
               std::ignore = outer_.report(fmt::format("{} ({})", doing_, stage), done, total);
             },
             task.threads};
  }

  Result<Tuning> run() {
    const SampleSet samples = TRY(openCalibration(lowered_, task_));
    const std::vector<Fold> folds = foldsOf(samples, lowered_.floatGraph);
    Conversion uncalibrated = lowered_;
    uncalibrated.calibration = nullptr;  // It may be that of all samples, which no fold may see.
    bench_.emplace(TRY(Workbench::create(uncalibrated, folds, task_, goal_.metric)));
    recipe_ = lowered_.recipe;
    best_ = TRY(bench_->attempt(recipe_, task_));
    if (goal_.maxArena && !best_.point.score.footprint.arena) {
      return fail("An arena is TFLite Micro's, which cannot run this model; {} says why.",
                  optionText("target", "micro"));
    }
    for (const auto& [name, limit] : goal_.minMetrics)
      TRY(metricForLimit(best_.point.score.task, name).context("{}", optionText("min-metric")));
    tuning_ = {.start = titled(best_.point),
               .learningSamples = folds.front().learning.size(),
               .folds = std::ssize(folds)};
    tuning_.points = {tuning_.start};
    tuning_.notes = best_.conversion->notes;
    publish();
    if (samples.size() == 1) {
      tuning_.notes.emplace_back(
          "Nothing was tried: of one calibration sample none can be held back.");
      return tuning_;
    }
    const Result<void> searched = search(samples);
    if (!searched && !searched.error().cancelled) return Failure(searched.error());
    tuning_.cancelled = !searched;
    return tuning_;
  }

 private:
  Result<void> search(const SampleSet& samples) {
    const bool isCalibrated = best_.conversion->calibration != nullptr;
    doing_ = "Plan the fixes";
    const Candidates candidates =
        isCalibrated ? TRY(candidatesFor(recipe_, *bench_, task_)) : Candidates();
    std::vector<Fix> fixes = candidates.fixes;
    const Fix rounding{FixKind::RoundWeights};
    if (withFix(recipe_, rounding) != recipe_) fixes.push_back(rounding);

    // On few samples what one fix wins is hard to tell from chance, but what all win is not.
    if (fixes.size() > 1 && TRY(tryRecipe(givenWith(fixes), "All fixes together"))) {
      TRY(dropIdleFixes(fixes, candidates.withoutMuls));
    } else {
      for (const Fix& fix : fixes) {
        if (!TRY(tryFix(fix)) && fix.kind == FixKind::Equalize && candidates.withoutMuls) {
          TRY(tryFix(*candidates.withoutMuls));
        }
      }
    }
    if (withFix(recipe_, rounding) != recipe_) TRY(tryFix({FixKind::CorrectBias}));
    if (isCalibrated) TRY(tryRanges());
    if (goal_.mixed) TRY(mix());
    return confirm(samples);
  }

  // Nothing if the target cannot run the recipe.
  Result<std::optional<Attempt>> attempt(const Recipe& recipe) {
    Result<Attempt> tried = bench_->attempt(recipe, task_);
    if (tried) return std::optional(std::move(*tried));
    if (tried.error().cancelled) return Failure(tried.error());
    tuning_.notes.push_back(fmt::format("{} failed: {}", doing_, tried.error().message));
    return std::optional<Attempt>();
  }

  Recipe givenWith(const std::vector<Fix>& fixes) const {
    Recipe recipe = lowered_.recipe;
    for (const Fix& fix : fixes) recipe = withFix(std::move(recipe), fix);
    return recipe;
  }

  void adopt(Recipe recipe, Attempt attempt) {
    recipe_ = std::move(recipe);
    best_ = std::move(attempt);
    tuning_.points = {titled(best_.point)};
  }

  bool takesTooMuchRoom(const Score& next) const {
    TuningGoal limits = goal_;
    if (goal_.mixed) limits.maxSize.reset();  // Narrower weights can make room.
    return excessOf(next.footprint, limits) > excessOf(best_.point.score.footprint, limits);
  }

  Result<bool> tryFix(const Fix& fix) {
    return tryRecipe(withFix(recipe_, fix), titleOf(fix), fix.limits.has_value());
  }

  // What `isSearched` is the luckiest of many on the first fold's learning samples, so it must
  // prove itself on the others.
  Result<bool> tryRecipe(Recipe recipe, const std::string& title, bool isSearched = false) {
    doing_ = title;
    if (recipe == recipe_) return true;
    std::optional<Attempt> tried = TRY(attempt(recipe));
    const Score& now = best_.point.score;
    if (!tried || meritOf(tried->point.score) == meritOf(now)) return false;  // It did nothing.

    const Score& next = tried->point.score;
    const Gain gain = gainBetween(now, next, now.sampleCount);
    const bool isCloser =
        gain.meanDb > kWorthAFixDb + decibelsForTime(now.footprint.time, next.footprint.time) &&
        (gain.certainDb() > 0 || next.sqnrDb >= tuning_.start.score.sqnrDb) &&
        (!isSearched || gainBetween(now, next, bench_->firstFold().judging.size()).certainDb() > 0);
    // The task decides where the samples can tell. Otherwise the SQNR does, which is finer.
    const int verdict = compareByMetric(now.task, next.task);
    const bool accepted = !takesTooMuchRoom(next) && (verdict == 0 ? isCloser : verdict > 0);
    tuning_.trials.push_back({title, next.sqnrDb, accepted, gain.meanDb, mainMetricOf(next)});
    if (accepted) adopt(std::move(recipe), std::move(*tried));
    publish();
    return accepted;
  }

  // The recipe so far has all `fixes`. Each goes again if the samples show that it wins nothing.
  Result<void> dropIdleFixes(std::vector<Fix> fixes, const std::optional<Fix>& withoutMuls) {
    const auto tryWithout = [&](size_t index, const std::optional<Fix>& standIn) -> Result<void> {
      doing_ = standIn ? "Add MULs, to equalize past gates" : titleOf(fixes[index]);
      std::vector<Fix> fewer = fixes;
      if (standIn) fewer[index] = *standIn;
      if (!standIn) fewer.erase(fewer.begin() + static_cast<int64_t>(index));
      std::optional<Attempt> tried = TRY(attempt(givenWith(fewer)));
      if (!tried) return {};
      const Score& now = best_.point.score;
      const Gain gain = gainBetween(now, tried->point.score, now.sampleCount);
      const int verdict = compareByMetric(now.task, tried->point.score.task);
      const double price = decibelsForTime(tried->point.score.footprint.time, now.footprint.time);
      const bool isIdle = !takesTooMuchRoom(tried->point.score) &&
                          (verdict == 0 ? gain.certainDb() > -kWorthAFixDb - price : verdict > 0);
      tuning_.trials.push_back({doing_, now.sqnrDb, !isIdle, -gain.meanDb, mainMetricOf(now)});
      if (isIdle) {
        fixes = std::move(fewer);
        adopt(givenWith(fixes), std::move(*tried));
      }
      publish();
      return {};
    };
    for (size_t index = fixes.size(); index-- > 0;) {
      if (fixes[index].kind == FixKind::Equalize && withoutMuls)
        TRY(tryWithout(index, withoutMuls));
      TRY(tryWithout(index, std::nullopt));
    }
    return {};
  }

  Result<void> tryRanges() {
    doing_ = "Search ranges";
    const std::shared_ptr<const Conversion> conversion = best_.conversion;
    const Graph& graph = conversion->floatGraph;
    const SensitivityAnalysis model = TRY(SensitivityAnalysis::create(*conversion, task_));
    const SampleSet& samples = bench_->firstFold().learning;
    // A range that promises less than this is not worth a conversion.
    constexpr double kLeastShareOfNoise = 0.1;
    const double least = kLeastShareOfNoise * std::pow(10, -best_.point.score.logitSqnrDb / 10);
    const auto values = TRY(noisiestValues(*conversion, model, samples, task_));
    // No range saves more noise than the value has. Half allows for the few samples that weigh it.
    for (const auto& [id, found] : TRY(searchRanges(model, values, samples, task_, least / 2))) {
      if (found.savedNoise <= least) continue;
      const Node* producer = graph.producer(id);
      const std::string& name =
          producer ? producer->name : std::ranges::find(graph.inputs(), id, &Port::value)->name;
      TRY(tryFix({.kind = FixKind::SearchRange, .layers = {name}, .limits = found.range}));
    }
    return {};
  }

  Result<void> mix() {
    doing_ = "Mix types";
    Recipe plain = recipe_;
    plain.quantize = Precision::Int8;
    const Conversion int8 = TRY(bench_->draft(plain, task_));
    if (!int8.calibration) return {};
    const MixturePlanner planner =
        TRY(MixturePlanner::create(int8, goal_, bench_->firstFold().learning, task_));

    std::map<double, bool> above;  // Whether a position lies beyond the one that is sought.
    const auto visit = [&](double position) -> Result<void> {
      const std::optional<Score> score = TRY(addPoint(planner, position));
      if (score) {
        above[position] = excessOf(score->footprint, goal_) > 1 ||
                          (goal_.asksForAccuracy() && goal_.isAccurateEnough(*score));
      }
      return {};
    };
    for (const double position : {0.0, kUsualWideShare, -0.8, -1.0, 0.08, -0.5, 0.5, 1.0}) {
      if (position >= 0 || !recipe_.passes.target->hasNpu) TRY(visit(position));
    }
    for (int step = 0; step < kBisections; ++step) {
      const auto high = std::ranges::find(above, true, &std::pair<const double, bool>::second);
      if (high == above.begin() || high == above.end()) break;
      TRY(visit((std::prev(high)->first + high->first) / 2));
    }
    return {};
  }

  Result<std::optional<Score>> addPoint(const MixturePlanner& planner, double position) {
    doing_ = position == 0 ? "Try int8"
                           : fmt::format("Try {:.0f}% in {}", 100 * std::abs(position),
                                         position < 0 ? "int4" : spellingOf(planner.wideType()));
    Recipe recipe = planner.recipeAt(recipe_, position);
    if (position != 0) recipe = withFix(std::move(recipe), {FixKind::RoundWeights});
    if (position > 0) recipe = withFix(std::move(recipe), {FixKind::WidenRange});
    if (recipe == recipe_) return std::optional(best_.point.score);
    // A searched range belongs to the factors that it was found for, and they follow the types.
    const size_t given = lowered_.recipe.fixes.size();
    const auto found = std::remove_if(
        recipe.fixes.begin() + static_cast<int64_t>(given), recipe.fixes.end(),
        [&](const Fix& fix) { return fix.limits && best_.conversion->calibration->unequalized; });
    recipe.fixes.erase(found, recipe.fixes.end());
    const std::optional<Attempt> tried = TRY(attempt(recipe));
    if (!tried) return std::optional<Score>();
    const auto isAlike = [&](const TuningPoint& point) {
      return point.recipe == tried->point.recipe;
    };
    if (std::ranges::none_of(tuning_.points, isAlike))
      tuning_.points.push_back(titled(tried->point));
    publish();
    return std::optional(tried->point.score);
  }

  // The recipe that is written learns from all samples. Its size is taken from that conversion,
  // which must also do no worse on them than the recipe as given, where the scheme is the same.
  Result<void> confirm(const SampleSet& samples) {
    if (tuning_.points.size() == 1 && tuning_.best().recipe == tuning_.start.recipe) return {};
    doing_ = "Learn from all samples";
    Workbench whole =
        TRY(Workbench::create(lowered_, {Fold{samples, samples}}, task_, goal_.metric));
    const Score given = TRY(whole.attempt(lowered_.recipe, task_)).point.score;
    for (std::vector<Recipe> seen; std::ranges::count(seen, tuning_.best().recipe) == 0;
         publish()) {
      TuningPoint& point = tuning_.points[tuning_.chosen];
      const Score score = TRY(whole.attempt(seen.emplace_back(point.recipe), task_)).point.score;
      point.score.footprint = score.footprint;
      const int verdict = compareByMetric(given.task, score.task);
      if (point.title == tuning_.start.title &&
          (verdict == 0 ? gainBetween(given, score, samples.size()).meanDb < 0 : verdict < 0)) {
        tuning_.notes.emplace_back(
            "The fixes were dropped: on all samples together they did harm.");
        point = tuning_.start;
      }
    }
    return {};
  }

  void publish() {
    std::ranges::stable_sort(tuning_.points, {}, [](const TuningPoint& point) {
      return point.score.footprint.flashBytes;
    });
    tuning_.chosen = choosePoint(tuning_.points, goal_, tuning_.start);
    if (observer_) observer_(tuning_);
  }

  const Conversion& lowered_;
  const TuningGoal& goal_;
  const Task& outer_;
  const TuningObserver& observer_;
  Task task_;  // Its progress says what is being tried.
  std::string doing_ = "Judge the recipe as given";
  std::optional<Workbench> bench_;
  Recipe recipe_;  // With the accepted fixes.
  Attempt best_;   // Of that recipe.
  Tuning tuning_;
};

}  // namespace

Result<Tuning> tune(const Graph& source, const Recipe& recipe, const TuningGoal& goal,
                    const Task& task, const TuningObserver& observer) {
  Recipe quantized = recipe;
  if (recipe.quantize == Precision::Float || (goal.mixed && !needsSamples(recipe.quantize))) {
    quantized.quantize = Precision::Int8;
  }
  if (recipe.calibration.empty()) {
    return fail(
        "Tuning learns from calibration samples. Give {} pictures, sound, an .npy or an .npz.",
        optionText("calibration"));
  }
  Conversion lowered = TRY(convertFloat(source, quantized, task));
  if (!lowered.awaitsQuantization()) {
    TRY(exportedGraph(lowered, lowered.recipe.deviceFormat()));
    return fail("Tuning needs the quantize pass, but {} stops after {}.", optionText("until"),
                recipe.until);
  }
  if (recipe.repair == Repair::Auto) {
    const Conversion repaired = TRY(quantizeConversion(lowered, task));
    lowered = TRY(convertFloat(source, withRepairsWrittenOut(repaired), task, &lowered));
    lowered.calibration = calibrationFor(lowered, repaired);
  }
  Tuning tuning = TRY(Tuner(lowered, goal, task, observer).run());
  if (recipe.quantize == Precision::Float) {
    tuning.notes.emplace_back(fmt::format("No scheme was chosen, so it is int8; {} sets another.",
                                          optionText("quantize")));
  } else if (recipe.quantize != quantized.quantize) {
    tuning.notes.push_back(fmt::format("{} mixes integer types, so it began with int8, not {}.",
                                       optionText("mixed"), spellingOf(recipe.quantize)));
  }
  return tuning;
}

}  // namespace lowerdeck
