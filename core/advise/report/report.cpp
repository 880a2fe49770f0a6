#include "core/advise/report/report.h"

#include <algorithm>
#include <ranges>

#include "core/advise/findings/findings.h"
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

std::string outcomeText(const Offer& offer) {
  const Result<FixEffect>& effect = *offer.effect;
  if (!effect) return "does not apply. " + effect.error().message;
  return fmt::format(
      "{}. {}", effectText(effect->before, effect->after),
      offer.helps() ? "Apply it with " + optionsFor(effect->fix) : "It does not help.");
}

// "0.412, where float has 0.437"
std::string metricText(const TaskMetric& metric, bool hasTruth) {
  std::string text = metric.textOf(metric.converted);
  if (metric.name == "boxes_kept") return text + " of " + metric.textOf(metric.inFloat);
  if (hasTruth && !metric.name.starts_with("boxes"))
    text += ", where float has " + metric.textOf(metric.inFloat);
  if (const std::optional<Estimate>& drop = metric.drop) {
    text += fmt::format("; the drop's 95% interval is {:.1f} to {:.1f} points", 100 * drop->low,
                        100 * drop->high);
  }
  return text;
}

std::string peakText(const ArenaEstimate& arena, const Graph& graph) {
  constexpr size_t kMostNamed = 4;
  std::vector<std::string> tensors;
  for (const ArenaTensor& tensor : arena.atPeak | std::views::take(kMostNamed))
    tensors.push_back(
        fmt::format("'{}' ({})", nameInArena(graph, tensor), bytesText(tensor.bytes)));
  if (arena.atPeak.size() > kMostNamed)
    tensors.push_back(fmt::format("and {} more", arena.atPeak.size() - kMostNamed));
  return fmt::format("at '{}': {}", graph.node(arena.peak.node).name, listText(tensors));
}

}  // namespace

Result<void> addFindings(Report& report, bool triesFixes, const Task& task) {
  const Result<Findings> findings = findCauses(report.conversion, report.evaluation, task);
  if (!findings && findings.error().cancelled) return Failure(findings.error());
  report.findings =
      findings ? *findings
               : Findings{.omission = "There are no findings: " + findings.error().message};
  for (const Finding& finding : report.findings.list) {
    for (Offer& offer : report.offers.emplace_back(remediesFor(report.conversion, finding))) {
      if (!triesFixes) continue;
      offer.effect = measureFix(report.conversion, offer.fix, task);
      if (!*offer.effect && offer.effect->error().cancelled) return Failure(offer.effect->error());
    }
  }
  return {};
}

std::vector<Property> detailsOf(const Report& report, size_t finding) {
  constexpr size_t kMostListed = 16;
  const Ints& channels = report.findings.list.at(finding).channels;
  const size_t listed = std::min(channels.size(), kMostListed);
  std::vector<Property> details{
      {"Source nodes", listText(report.findings.list[finding].sources)},
      {report.findings.list[finding].axis == "channel" ? "Channels" : "Positions",
       listText(std::span(channels).first(listed)) + (listed < channels.size() ? ", …" : "")}};
  std::vector<std::string> untried;
  for (const Offer& offer : report.offers.at(finding)) {
    if (offer.effect) {
      details.push_back({shortTitleOf(offer.fix), outcomeText(offer)});
    } else {
      untried.push_back(shortTitleOf(offer.fix));
    }
  }
  details.push_back({"Not measured", listText(untried, "; ")});
  std::erase_if(details, [](const Property& detail) { return detail.text.empty(); });
  return details;
}

std::string taskText(const Comparison& comparison) {
  if (!comparison.task.kind) return "not known";
  return std::string(nameOf(*comparison.task.kind)) + (comparison.isTaskGuessed ? ", guessed" : "");
}

std::vector<Property> summaryOf(const Report& report) {
  const Comparison& comparison = report.evaluation.comparison;
  std::vector<Property> facts{{"Task", taskText(comparison)}};
  std::ranges::copy(accuracyFacts(comparison), std::back_inserter(facts));
  if (comparison.task.kind) {
    facts.push_back(
        {"Judged against", comparison.task.hasTruth ? "the labels" : "the float model's answers"});
  }
  for (const TaskMetric& metric : comparison.task.metrics) {
    if (metric.name != "top1" || !comparison.accuracy)
      facts.push_back({metric.title, metricText(metric, comparison.task.hasTruth)});
  }
  facts.push_back({"Harm", std::string(nameOf(comparison.harm()))});
  if (comparison.sampleCount > 1) {
    const int64_t worst = comparison.samplesWorstFirst().front();
    facts.push_back({"Worst sample",
                     report.evaluation.samples.name(worst) + ": " + comparison.scores[worst].text});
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
    if (arena->peak.node != NodeId::None)
      facts.push_back({"Its peak", peakText(*arena, report.conversion.timeline.result())});
  }
  for (const auto& [name, text] : report.vela ? report.vela->facts() : std::vector<Property>())
    facts.push_back({fmt::format("{} on {}, by Vela", name, report.vela->configuration), text});
  return facts;
}

}  // namespace lowerdeck
