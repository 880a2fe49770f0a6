#include "core/advise/report/gates.h"

#include <algorithm>

#include "core/advise/report/accuracy.h"
#include "core/base/option_text.h"
#include "core/base/text.h"

namespace lowerdeck {
namespace {

GateResult checkSqnr(double limit, const Comparison& comparison) {
  const OutputComparison worst =
      std::ranges::min(comparison.outputsAndParts(), {}, &OutputComparison::sqnrDb);
  return {"min-sqnr", limit, worst.sqnrDb, worst.sqnrDb >= limit,
          fmt::format("Output '{}' has an SQNR of {:.2f} dB; the least allowed is {} dB.",
                      worst.name, worst.sqnrDb, limit)};
}

GateResult checkAccuracy(double limit, const AccuracyEstimates& accuracy) {
  constexpr double kRoundingSlack = 1e-9;  // 7 of 100 samples are 7 points, not 7.000000000000001.
  const auto [drop, low, high] = accuracy.drop;
  return {"max-accuracy-drop", limit, 100 * drop, 100 * drop <= limit + kRoundingSlack,
          fmt::format("Top-1 drops by {:.2f} points on {} (95% interval {:.1f} to {:.1f}); the "
                      "most allowed is {}.",
                      100 * drop, countText(accuracy.sampleCount, "sample"), 100 * low, 100 * high,
                      limit)};
}

Result<GateResult> checkMetric(const std::string& name, double limit, bool isLeast,
                               const Comparison& comparison) {
  const std::string option = isLeast ? "min-metric" : "max-metric";
  const TaskMetric* metric = TRY(metricForLimit(comparison.task, name).context("--{}", option));
  const double value = metric->converted;
  return GateResult{option + " " + name, limit, value, isLeast ? value >= limit : value <= limit,
                    fmt::format("{} is {}; the {} allowed is {}.", metric->title,
                                metric->textOf(value), isLeast ? "least" : "most", limit)};
}

GateResult checkSize(int64_t limit, int64_t bytes) {
  return {"max-size", static_cast<double>(limit), static_cast<double>(bytes), bytes <= limit,
          fmt::format("The file has {} bytes; the most allowed is {}.", bytes, limit)};
}

}  // namespace

Result<const TaskMetric*> metricForLimit(const TaskResult& task, const std::string& name) {
  if (const TaskMetric* metric = task.find(name)) return metric;
  if (!task.kind)
    return fail("it needs a task, and none could be guessed. Give {}.", optionText("task"));
  std::vector<std::string> names(task.metrics.size());
  std::ranges::transform(task.metrics, names.begin(), &TaskMetric::name);
  return fail("there is no '{}'. On these samples, {} has {}.", name, nameOf(*task.kind),
              names.empty() ? "no metric" : listText(names));
}

Result<std::vector<GateResult>> checkGates(const Gates& gates, const Comparison& comparison,
                                           const Footprint& footprint) {
  std::vector<GateResult> results;
  if (gates.minSqnrDb) {
    if (comparison.outputs.empty()) return fail("--min-sqnr needs a model that has outputs.");
    results.push_back(checkSqnr(*gates.minSqnrDb, comparison));
  }
  if (gates.maxAccuracyDrop) {
    const std::optional<AccuracyEstimates> accuracy = estimateAccuracy(comparison);
    if (!accuracy) {
      return fail(
          "--max-accuracy-drop needs a classifier and labelled samples: class folders, or "
          "--labels. For other models use --min-metric or --min-sqnr.");
    }
    if (comparison.isNoBetterThanGuessing() && accuracy->floatTop1.value < 0.5) {
      return fail(
          "--max-accuracy-drop says nothing here: the float model does no better than guessing. "
          "Check the preprocessing and the labels.");
    }
    results.push_back(checkAccuracy(*gates.maxAccuracyDrop, *accuracy));
  }
  for (const auto* limits : {&gates.minMetrics, &gates.maxMetrics}) {
    for (const auto& [name, limit] : *limits)
      results.push_back(TRY(checkMetric(name, limit, limits == &gates.minMetrics, comparison)));
  }
  if (gates.maxFlashBytes) results.push_back(checkSize(*gates.maxFlashBytes, footprint.flashBytes));
  return results;
}

}  // namespace lowerdeck
