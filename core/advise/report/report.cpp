#include "core/advise/report/report.h"

#include <algorithm>

#include "core/advise/report/accuracy.h"
#include "core/advise/report/effect_text.h"
#include "core/base/text.h"
#include "core/project/recipe_command.h"
#include "core/tensor/statistics.h"

namespace lowerdeck {
namespace {

std::vector<Property> accuracyFacts(const Comparison& comparison) {
  const std::optional<AccuracyEstimates> accuracy = estimateAccuracy(comparison);
  if (!accuracy) return {};
  const auto topText = [&](const Estimate& top1) {
    return fmt::format("{:.2f}% of {}, 95% interval {}", 100 * top1.value,
                       countText(accuracy->sampleCount, "sample"), intervalText(top1));
  };
  const auto [drop, low, high] = accuracy->drop;
  return {{comparison.againstDequantized ? "Dequantized top-1" : "Float top-1",
           topText(accuracy->floatTop1)},
          {"Converted top-1", topText(accuracy->convertedTop1)},
          {"Drop in top-1", fmt::format("{:.2f} points, 95% interval {:.1f} to {:.1f}", 100 * drop,
                                        100 * low, 100 * high)}};
}

std::string outcomeText(const Result<FixEffect>& effect) {
  if (!effect) return "does not apply. " + effect.error().message;
  return fmt::format("{}. Apply it with {}", effectText(effect->before, effect->after),
                     optionsFor(effect->fix));
}

}  // namespace

std::vector<Property> detailsOf(const Report& report, size_t finding) {
  constexpr size_t kMostListed = 16;
  const Ints& channels = report.findings.list.at(finding).channels;
  const size_t listed = std::min(channels.size(), kMostListed);
  std::vector<Property> details{{"Source nodes", listText(report.findings.list[finding].sources)},
                                {"Channels", listText(std::span(channels).first(listed)) +
                                                 (listed < channels.size() ? ", …" : "")}};
  std::vector<std::string> untried;
  for (const auto& [fix, effect] : report.offers.at(finding)) {
    if (effect) {
      details.push_back({shortTitleOf(fix), outcomeText(*effect)});
    } else {
      untried.push_back(shortTitleOf(fix));
    }
  }
  details.push_back({"Fixes", listText(untried, "; ")});
  std::erase_if(details, [](const Property& detail) { return detail.text.empty(); });
  return details;
}

std::string sqnrText(double sqnrDb) {
  return sqnrDb >= Difference::kMaxSqnrDb ? "exact" : fmt::format("{:.1f} dB", sqnrDb);
}

std::string taskText(const Comparison& comparison) {
  if (!comparison.task) return "not known";
  return std::string(nameOf(*comparison.task)) + (comparison.isTaskGuessed ? ", guessed" : "");
}

std::vector<Property> summaryOf(const Report& report) {
  const Comparison& comparison = report.evaluation.comparison;
  std::vector<Property> facts{{"Task", taskText(comparison)}};
  std::ranges::copy(accuracyFacts(comparison), std::back_inserter(facts));
  if (comparison.answers.empty()) {
    for (const TaskMetric& metric : comparison.metrics)
      facts.push_back({metric.title, metric.textOf(metric.converted)});
    if (comparison.sampleCount > 1) {
      const int64_t worst = comparison.samplesWorstFirst().front();
      facts.push_back({"Worst sample", report.evaluation.samples.name(worst) + ": " +
                                           comparison.scores[worst].text});
    }
  }
  if (!comparison.answers.empty()) {
    facts.push_back({"Answers changed",
                     fmt::format("{} of {}", comparison.changedAnswers(), comparison.sampleCount)});
  }
  for (const OutputComparison& output : comparison.outputsAndParts()) {
    facts.push_back({fmt::format("Output '{}'", output.name),
                     fmt::format("SQNR {}, largest difference {:.3g}", sqnrText(output.sqnrDb),
                                 output.largestDifference)});
  }
  const auto worst = std::ranges::min_element(comparison.layers, {}, &LayerComparison::localSqnrDb);
  if (worst != comparison.layers.end() && worst->localSqnrDb < Difference::kMaxSqnrDb) {
    facts.push_back(
        {"Noisiest layer", fmt::format("'{}', {}", worst->name, sqnrText(worst->localSqnrDb))});
  }
  facts.push_back({"Flash", bytesText(report.footprint.flashBytes)});
  if (const std::optional<ArenaEstimate>& arena = report.footprint.arena) {
    facts.push_back({"TFLite Micro arena", "about " + bytesText(arena->totalBytes())});
  }
  return facts;
}

}  // namespace lowerdeck
