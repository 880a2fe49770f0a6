#include "core/advise/tuning/workbench.h"

#include <algorithm>
#include <set>

#include "core/advise/tuning/evidence.h"
#include "core/advise/tuning/mixture.h"
#include "core/rules/fixes/fixes.h"

namespace lowerdeck {
namespace {

// So that more samples change the factors, but not which layers get a MUL.
Recipe withEqualizedLayersNamed(const Conversion& conversion) {
  Recipe recipe = conversion.recipe;
  for (Fix& fix : recipe.fixes) {
    if (fix.kind != FixKind::Equalize || !fix.layers.empty()) continue;
    fix.layers = equalizedLayersOf(conversion, false);
  }
  return recipe;
}

std::set<NodeId> nodesWithSetScales(const Conversion& conversion) {
  std::set<NodeId> nodes;
  for (size_t i = 0; i < conversion.edits.size(); ++i) {
    const auto step = conversion.edits[i].step;
    if (step && std::holds_alternative<edit::SetScale>(conversion.recipe.edits[i])) {
      nodes.insert(conversion.timeline.step(*step).patch.focus);
    }
  }
  return nodes;
}

}  // namespace

std::vector<std::string> equalizedLayersOf(const Conversion& conversion, bool sparingScales) {
  const std::set<NodeId> spared =
      sparingScales ? nodesWithSetScales(conversion) : std::set<NodeId>();
  const auto isSpared = [&](NodeId id) { return spared.contains(id); };
  std::vector<std::string> layers;
  const PassRecord* pass = conversion.timeline.findPass(kFixPass.name);
  for (int64_t i = pass ? pass->begin : 0; pass && i < pass->end; ++i) {
    const Step& step = conversion.timeline.step(i);
    if (step.rule.name == spellingOf(FixKind::Equalize) &&
        std::ranges::none_of(step.patch.reliedOn, isSpared) &&
        std::ranges::none_of(step.patch.removed,
                             [&](const NodePtr& node) { return isSpared(node->id); })) {
      layers.push_back(step.patch.subject);
    }
  }
  return layers;
}

Result<Workbench> Workbench::create(const Conversion& lowered, const std::vector<Fold>& folds,
                                    const Task& task, const CustomMetric& metric) {
  Workbench bench(lowered);
  bench.metric_ = metric;
  for (const Fold& fold : folds) {
    const Scorer* first = bench.stations_.empty() ? nullptr : &bench.stations_.front().scorer;
    Scorer scorer = TRY(Scorer::create(lowered.floatGraph, fold.judging, task, first));
    bench.stations_.push_back({fold, std::move(scorer), nullptr});
    if (metric)
      bench.stations_.back().outputs = TRY(floatOutputsOn(lowered.floatGraph, fold.judging, task));
  }
  return bench;
}

Result<Conversion> Workbench::convertAt(Station& station, const Recipe& recipe, const Task& task) {
  lowered_.recipe = recipe;
  Conversion conversion =
      TRY(quantizeConversion(lowered_, task, station.calibration, &station.fold.learning));
  station.calibration = conversion.calibration;
  return conversion;
}

Result<Attempt> Workbench::attempt(const Recipe& recipe, const Task& task) {
  std::shared_ptr<const Conversion> first;
  std::vector<Score> scores;
  std::vector<SampleOutputs> outputs;
  for (Station& station : stations_) {
    Conversion conversion = TRY(convertAt(station, recipe, task));
    Score score = TRY(scoreOf(conversion, station.scorer, task));
    scores.push_back(std::move(score));
    if (metric_) {
      std::ranges::move(TRY(withConvertedOutputs(station.outputs, conversion.timeline.result(),
                                                 recipe.rounding, station.fold.judging, task)),
                        std::back_inserter(outputs));
    }
    if (!first) first = std::make_shared<const Conversion>(std::move(conversion));
  }
  Score all = pooled(scores);
  if (metric_) all.task.metrics.push_back(TRY(metric_(outputs)));
  return Attempt{first,
                 {.recipe = withEqualizedLayersNamed(*first),
                  .score = std::move(all),
                  .mixture = mixtureOf(first->timeline.result())}};
}

Result<Conversion> Workbench::draft(Recipe recipe, const Task& task) {
  std::erase_if(recipe.fixes, [](const Fix& fix) { return fix.kind >= FixKind::RoundWeights; });
  return convertAt(stations_.front(), recipe, task);
}

double meritOf(const Score& score) { return (score.sqnrDb + score.logitSqnrDb) / 2; }

}  // namespace lowerdeck
