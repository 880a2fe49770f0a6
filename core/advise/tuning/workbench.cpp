#include "core/advise/tuning/workbench.h"

#include "core/advise/tuning/mixture.h"
#include "core/rules/fixes/fixes.h"

namespace lowerdeck {
namespace {

// So that more samples change the factors, but not which layers get a MUL.
Recipe withEqualizedLayersNamed(const Conversion& conversion) {
  std::vector<std::string> layers;
  const PassRecord* pass = conversion.timeline.findPass(kFixPass.name);
  for (int64_t i = pass ? pass->begin : 0; pass && i < pass->end; ++i) {
    const Step& step = conversion.timeline.step(i);
    if (step.rule.name == spellingOf(FixKind::Equalize)) layers.push_back(step.patch.subject);
  }
  Recipe recipe = conversion.recipe;
  for (Fix& fix : recipe.fixes) {
    if (fix.kind == FixKind::Equalize && fix.layers.empty()) fix.layers = layers;
  }
  return recipe;
}

}  // namespace

Result<Workbench> Workbench::create(const Conversion& lowered, const SampleSet& learning,
                                    const SampleSet& judging, const Task& task) {
  return Workbench(lowered, learning, TRY(Judge::create(lowered, judging, task)));
}

Result<Attempt> Workbench::attempt(const Recipe& recipe, const Task& task) {
  lowered_.recipe = recipe;
  const auto conversion = std::make_shared<const Conversion>(
      TRY(quantizeConversion(lowered_, task, calibration_, &learning_)));
  calibration_ = conversion->calibration;
  const Score score = TRY(judge_.score(*conversion, task));
  return Attempt{conversion,
                 {.recipe = withEqualizedLayersNamed(*conversion),
                  .score = score,
                  .mixture = mixtureOf(conversion->timeline.result())}};
}

double meritOf(const Score& score) { return (score.sqnrDb + score.logitSqnrDb) / 2; }

}  // namespace lowerdeck
