#include "core/project/repair/summary.h"

#include <map>

#include "core/base/text.h"
#include "core/quant/node_cost.h"
#include "core/rules/fixes/widen.h"

namespace lowerdeck {
namespace {

std::string repairsText(const Timeline& timeline) {
  std::vector<std::string> rules;
  std::map<std::string, int64_t> counts;
  for (int64_t index = 0; index < timeline.stepCount(); ++index) {
    const std::string rule(timeline.step(index).rule.name);
    if (isRepairRule(rule) && counts[rule]++ == 0) rules.push_back(rule);
  }
  for (std::string& rule : rules) rule += fmt::format(" ({})", counts.at(rule));
  return rules.empty() ? "" : fmt::format("Repairs: {}.\n", listText(rules));
}

}  // namespace

std::string qualityText(const Conversion& conversion, const std::optional<Fidelity>& fidelity) {
  if (conversion.recipe.quantize == Precision::Float || !conversion.isQuantized()) return "";
  std::string text = repairsText(conversion.timeline);
  std::vector<std::string> shares;
  for (const auto& [type, share] : multiplyAddShares(conversion.timeline.result())) {
    shares.push_back(fmt::format("{:.3g}% {}", 100 * share, type));
  }
  if (!shares.empty()) text += fmt::format("Multiply-adds: {}.\n", listText(shares));
  if (!fidelity) {
    return text + (conversion.recipe.calibration.empty()
                       ? "Not measured: that needs --calibration.\n"
                       : "Not measured: Lowerdeck cannot run it.\n");
  }
  const PartScore worst = fidelity->worst();
  if (const TaskMetric* metric = fidelity->task.main(); metric && !fidelity->task.hasTruth) {
    text +=
        fmt::format("Task {}: {} {} against the float model's answers.\n",
                    nameOf(*fidelity->task.kind), metric->name, metric->textOf(metric->converted));
  }
  return text + fmt::format("{} '{}'{} has an SQNR of {:.1f} dB on {}.\n",
                            fidelity->outputs.size() > 1 ? "The worst output or part," : "Output",
                            printableText(worst.name), fidelity->outputs.size() > 1 ? "," : "",
                            worst.sqnrDb, countText(fidelity->sampleCount, "calibration sample"));
}

}  // namespace lowerdeck
