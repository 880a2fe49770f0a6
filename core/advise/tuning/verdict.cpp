#include "core/advise/tuning/verdict.h"

#include "core/advise/tuning/evidence.h"
#include "core/advise/tuning/workbench.h"
#include "core/base/text.h"
#include "core/project/quantization_stage.h"
#include "core/project/samples/checked_samples.h"

namespace lowerdeck {

Result<std::vector<std::string>> checkJudgingSamples(const Graph& source, const Recipe& recipe,
                                                     const Task& task) {
  const Conversion lowered = TRY(convertFloat(source, recipe, task));
  if (!lowered.blockers.empty()) return std::vector<std::string>();
  return overlapNotes(TRY(openChecked(recipe.judgingSource(), lowered, task)), lowered);
}

Result<TuningVerdict> judgeTuning(const Graph& source, const Tuning& tuning, const Task& task,
                                  const CustomMetric& metric) {
  const Recipe& given = tuning.start.recipe;
  const Conversion lowered = TRY(convertFloat(source, given, task));
  const SampleSet samples = TRY(openChecked(given.judgingSource(), lowered, task));
  const SampleSet calibration = TRY(openCalibration(lowered, task));
  Workbench bench = TRY(Workbench::create(lowered, {Fold{calibration, samples}}, task, metric));
  const Score before = TRY(bench.attempt(given, task)).point.score;
  return TuningVerdict{before, TRY(bench.attempt(tuning.best().recipe, task)).point.score};
}

std::string shortfallText(const Score& score, const TuningGoal& goal) {
  std::vector<std::string> parts;
  const auto addSize = [&](const char* what, int64_t bytes, std::optional<int64_t> limit) {
    if (!limit || bytes <= *limit) return;
    parts.push_back(fmt::format("the {} takes {}, which is {} too much", what, bytesText(bytes),
                                bytesText(bytes - *limit)));
  };
  addSize("file", score.footprint.flashBytes, goal.maxSize);
  if (score.footprint.arena) addSize("arena", score.footprint.arena->totalBytes(), goal.maxArena);
  if (goal.maxArena && !score.footprint.arena) parts.emplace_back("TFLite Micro cannot run it");
  if (goal.minSqnrDb && leastSqnrDb(score) < *goal.minSqnrDb) {
    const bool isAlone = score.errors.empty() || score.errors.front().outputs.size() == 1;
    parts.push_back(fmt::format("the SQNR{} is {:.2f} dB, not {}",
                                isAlone ? "" : " of '" + score.worst().name + "'",
                                leastSqnrDb(score), *goal.minSqnrDb));
  }
  for (const auto& [name, limit] : goal.minMetrics) {
    const TaskMetric* metric = score.task.find(name);
    if (metric && metric->converted < limit)
      parts.push_back(
          fmt::format("{} is {}, not {}", name, metric->textOf(metric->converted), limit));
  }
  return listText(parts, "; ");
}

}  // namespace lowerdeck
