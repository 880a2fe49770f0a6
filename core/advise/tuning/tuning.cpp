#include "core/advise/tuning/tuning.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "core/advise/fixes/fix_effect.h"
#include "core/advise/fixes/range_search.h"
#include "core/advise/tuning/goal.h"
#include "core/advise/tuning/mixture.h"
#include "core/advise/tuning/workbench.h"
#include "core/project/choices.h"
#include "core/project/export.h"
#include "core/project/quantization_stage.h"

namespace lowerdeck {
namespace {

constexpr double kWorthAFixDb = 0.1;
// Each is found on few samples, so it must show more.
constexpr double kWorthARangeDb = 0.25;
constexpr int kBisections = 4;

// A quarter of them, evenly spread but with no period that sorted or alternating labels could
// share.
std::pair<SampleSet, SampleSet> learningAndHeldBack(const SampleSet& samples) {
  constexpr int64_t kShare = 4;
  constexpr int64_t kMostHeldBack = 128;
  const int64_t count = std::clamp<int64_t>(samples.size() / kShare, 1, kMostHeldBack);
  Ints learning;
  Ints held;
  for (int64_t stretch = 0; stretch < count; ++stretch) {
    const int64_t first = stretch * samples.size() / count;
    const int64_t end = (stretch + 1) * samples.size() / count;
    const double place = std::fmod(static_cast<double>(stretch + 1) * std::numbers::phi, 1);
    held.push_back(first + static_cast<int64_t>(place * static_cast<double>(end - first)));
    for (int64_t index = first; index < end; ++index) {
      if (index != held.back()) learning.push_back(index);
    }
  }
  return {samples.subset(learning), samples.subset(held)};
}

std::string mixtureTitle(const TuningPoint& point) {
  const Mixture& mixture = point.mixture;
  if (mixture.int16Bytes > 0 && mixture.int16Bytes < 1) {
    return fmt::format("int16 for {:.0f}% of the multiply-adds", 100 * mixture.int16MultiplyAdds);
  }
  if (mixture.int4Weights > 0 && mixture.int4Weights < 1) {
    return fmt::format("int4 for {:.0f}% of the weights", 100 * mixture.int4Weights);
  }
  return spellingOf(point.recipe.quantize);
}

TuningPoint titled(TuningPoint point) {
  point.title = mixtureTitle(point);
  return point;
}

// The few values whose rounding costs the outputs most.
Result<std::map<ValueId, QuantParams>> noisiestValues(const Conversion& conversion,
                                                      const QuietModel& model,
                                                      const SampleSet& samples, const Task& task) {
  constexpr size_t kMostValues = 4;
  constexpr int64_t kSamples = 8;
  constexpr double kLeastShare = 0.05;
  std::vector<Disturbance> disturbances;
  for (const auto& [id, coding] : int8CodingsOf(conversion)) {
    if (hasSearchableRange(conversion.floatGraph, id)) disturbances.push_back({{{id, coding}}});
  }
  std::multimap<double, const Disturbance*, std::greater<>> ranked;
  double total = 0;
  for (const auto& noises : TRY(model.measure(disturbances, samples, kSamples, task))) {
    total +=
        ranked.emplace(std::reduce(noises.begin(), noises.end()), &disturbances[ranked.size()])
            ->first;
  }
  std::map<ValueId, QuantParams> values;
  for (const auto& [noise, disturbance] : ranked) {
    if (values.size() == kMostValues || noise <= kLeastShare * total) break;
    values.insert(*disturbance->int8Values.begin());
  }
  return values;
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
    const SampleSet samples = TRY(openCalibration(lowered_));
    const auto [learning, held] =
        samples.size() > 1 ? learningAndHeldBack(samples) : std::pair(samples, samples);
    bench_.emplace(TRY(Workbench::create(lowered_, learning, held, task_)));
    recipe_ = lowered_.recipe;
    best_ = TRY(bench_->attempt(recipe_, task_));
    if (goal_.maxArena && !best_.point.score.footprint.arena) {
      return fail(
          "An arena is TFLite Micro's, which cannot run this model; --target micro says why.");
    }
    tuning_ = {.start = titled(best_.point), .learningSamples = learning.size()};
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
    if (!TRY(tryFix({FixKind::RoundWeights}))) TRY(tryFix({FixKind::CorrectBias}));
    if (best_.conversion->calibration) {
      TRY(tryFix({.kind = FixKind::Equalize, .mul = false}));
      TRY(tryFix({FixKind::Equalize}));
      TRY(tryFix({FixKind::NarrowRange}));
      TRY(tryFix({FixKind::WidenRange}));
      TRY(tryRanges());
    }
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

  Result<bool> tryFix(const Fix& fix) {
    doing_ = titleOf(fix);
    Recipe recipe = recipe_;
    if (fix == Fix{FixKind::Equalize})
      std::erase(recipe.fixes, Fix{.kind = fix.kind, .mul = false});
    recipe = withFix(std::move(recipe), fix);
    if (recipe == recipe_) return true;
    std::optional<Attempt> tried = TRY(attempt(recipe));
    const Score& now = best_.point.score;
    if (!tried || meritOf(tried->point.score) == meritOf(now)) return false;  // It did nothing.

    const Score& next = tried->point.score;
    TuningGoal limits = goal_;
    if (goal_.mixed) limits.maxSize.reset();  // Narrower weights can make room.
    const bool accepted =
        meritOf(next) - meritOf(now) > (fix.limits ? kWorthARangeDb : kWorthAFixDb) &&
        next.sqnrDb >= tuning_.start.score.sqnrDb &&
        excessOf(next.footprint, limits) <= excessOf(now.footprint, limits);
    tuning_.trials.push_back({doing_, next.sqnrDb, accepted});
    if (accepted) {
      recipe_ = std::move(recipe);
      best_ = std::move(*tried);
      tuning_.points = {titled(best_.point)};
    }
    publish();
    return accepted;
  }

  Result<void> tryRanges() {
    doing_ = "Search ranges";
    const std::shared_ptr<const Conversion> conversion = best_.conversion;
    const Graph& graph = conversion->floatGraph;
    const QuietModel model = TRY(QuietModel::create(*conversion, task_));
    const auto values = TRY(noisiestValues(*conversion, model, bench_->learning(), task_));
    for (const auto& [id, found] : TRY(searchRanges(model, values, bench_->learning(), task_))) {
      if (found.savedNoise <= 0) continue;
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
    std::erase_if(plain.fixes, [](const Fix& fix) { return fix.kind >= FixKind::RoundWeights; });
    const std::optional<Attempt> int8 = TRY(attempt(plain));
    if (!int8 || !int8->conversion->calibration) return {};
    const MixturePlanner planner =
        TRY(MixturePlanner::create(*int8->conversion, goal_, bench_->learning(), task_));

    std::map<double, bool> above;  // Whether a position lies beyond the one that is sought.
    const auto visit = [&](double position) -> Result<void> {
      const std::optional<Score> score = TRY(addPoint(planner, position));
      if (score) {
        above[position] = excessOf(score->footprint, goal_) > 1 ||
                          (goal_.minSqnrDb && score->sqnrDb >= *goal_.minSqnrDb);
      }
      return {};
    };
    for (const double position : {0.0, kUsualInt16Share, -0.8, -1.0, 0.08, -0.5, 0.5, 1.0}) {
      TRY(visit(position));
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
                                         position < 0 ? "int4" : "int16");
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
    Workbench whole = TRY(Workbench::create(lowered_, samples, samples, task_));
    const Score given = TRY(whole.attempt(lowered_.recipe, task_)).point.score;
    for (std::vector<Recipe> seen; std::ranges::count(seen, tuning_.best().recipe) == 0;
         publish()) {
      TuningPoint& point = tuning_.points[tuning_.chosen];
      const Score score = TRY(whole.attempt(seen.emplace_back(point.recipe), task_)).point.score;
      point.score.footprint = score.footprint;
      if (score.sqnrDb < given.sqnrDb && point.title == tuning_.start.title) {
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
    tuning_.chosen = choosePoint(tuning_.points, goal_);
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
  if (recipe.quantize == Precision::Float) quantized.quantize = Precision::Int8;
  if (recipe.calibration.empty()) {
    return fail(
        "Tuning learns from calibration samples. Give --calibration a folder of pictures, an .npy "
        "or an .npz.");
  }
  const Conversion lowered = TRY(convertFloat(source, quantized, task));
  if (!lowered.awaitsQuantization()) {
    TRY(exportedGraph(lowered, ModelFormat::Tflite));
    return fail("Tuning needs the quantize pass, but --until stops after {}.", recipe.until);
  }
  Tuning tuning = TRY(Tuner(lowered, goal, task, observer).run());
  if (recipe.quantize == Precision::Float) {
    tuning.notes.emplace_back("No scheme was chosen, so it is int8; --quantize sets another.");
  }
  return tuning;
}

}  // namespace lowerdeck
