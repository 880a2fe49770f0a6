#include "core/project/editing/checked_edit.h"

#include <algorithm>

#include "core/edit/apply.h"
#include "core/edit/effect.h"
#include "core/project/editing/renaming.h"
#include "core/project/editing/replay.h"
#include "core/project/pipeline.h"

namespace lowerdeck {
namespace {

void setNormalization(Preprocessing& preprocessing, const edit::BakePreprocessing& bake) {
  preprocessing.mean = bake.mean;
  preprocessing.std = bake.std;
  preprocessing.bgr = bake.bgr;
}

void followSourceEdit(Recipe& recipe, const Edit& added, const Graph& edited) {
  followRenaming(recipe, added, edited);
  const auto* shapes = std::get_if<edit::SetInputShapes>(&added);
  const auto isGone = [&](const auto& entry) {
    return std::ranges::count(edited.inputs(), entry.first, &Port::name) == 0;
  };
  std::erase_if(recipe.passes.inputValues, isGone);
  std::erase_if(recipe.passes.inputShapes, [&](const auto& entry) {
    return isGone(entry) || (shapes && shapes->shapes.contains(entry.first));
  });
  if (holds_alternative<edit::BakePreprocessing>(added)) setNormalization(recipe.preprocessing, {});
}

Result<void> checkLastWasApplied(const Conversion& conversion) {
  const EditRecord& record = conversion.edits.back();
  if (record.state == EditRecord::State::Applied) return {};
  return fail("{}", record.reason);
}

Result<StepCheck> lastEffectOf(const Conversion& conversion) {
  TRY(checkLastWasApplied(conversion));
  StepCheck effect = effectOf(conversion, conversion.edits.size() - 1);
  if (effect.verdict == Verdict::Failed) return fail("{}", effect.detail);
  return effect;
}

Result<CheckedEdits> checkSourceEdit(const Conversion& known, Recipe recipe, const Edit& edit,
                                     const Task& task) {
  recipe.edits.push_back(edit);
  Conversion trial{.recipe = recipe, .timeline = Timeline(known.timeline.source())};
  TRY(applySourceEdits(trial, &known, task));
  StepCheck effect = TRY(lastEffectOf(trial));
  const Graph& edited = trial.timeline.edited();
  if (edited.info().format == ModelFormat::Tflite) {
    TRY(backendOf(edited)
            .layOut(edited,
                    recipe.deviceFormat() == ModelFormat::Tflite ? recipe.passes.target
                                                                 : defaultTarget(),
                    /*isAsRead=*/false)
            .context("The model could no longer be written"));
  }
  followSourceEdit(recipe, edit, edited);
  return CheckedEdits{std::move(recipe), std::move(effect), edited};
}

Result<CheckedEdits> checkSkip(const Conversion& known, Recipe recipe, const Edit& edit,
                               const Task& task) {
  if (std::ranges::count(recipe.edits, edit) > 0) return fail("It is switched off already.");
  const Conversion before = TRY(convertFloat(known.timeline.source(), recipe, task, &known));
  recipe.edits.push_back(edit);
  const Conversion after = TRY(convertFloat(known.timeline.source(), recipe, task, &before));
  TRY(checkLastWasApplied(after));
  if (before.blockers.empty() && !after.blockers.empty()) {
    return fail("The model could no longer be converted. {}", after.blockers.front().message());
  }
  return CheckedEdits{std::move(recipe), {Verdict::Passed, "The float results stay the same."}};
}

Result<CheckedEdits> checkScaleEdit(const Conversion& known, const Recipe& recipe, const Edit& edit,
                                    const Task& task) {
  Conversion trial = *TRY(Pipeline(known, recipe).finish(task));
  trial.recipe.edits.push_back(edit);
  trial.timeline.beginPass(kScalesPass);
  trial.edits.push_back(applyEdit(trial.timeline, edit, recipe.passes.target));
  StepCheck effect = TRY(lastEffectOf(trial));
  return CheckedEdits{std::move(trial.recipe), std::move(effect)};
}

}  // namespace

Result<CheckedEdits> checkEdits(const Conversion& known, const Recipe& recipe,
                                std::span<const Edit> edits, const Task& task) {
  CheckedEdits checked{recipe};
  for (const Edit& edit : edits) {
    const EditStage stage = stageOf(edit);
    checked = TRY(stage == EditStage::Source   ? checkSourceEdit(known, checked.recipe, edit, task)
                  : stage == EditStage::Passes ? checkSkip(known, checked.recipe, edit, task)
                                               : checkScaleEdit(known, checked.recipe, edit, task));
  }
  return checked;
}

Recipe withoutEdit(Recipe recipe, size_t index) {
  if (const auto* bake = std::get_if<edit::BakePreprocessing>(&recipe.edits.at(index))) {
    setNormalization(recipe.preprocessing, *bake);
  }
  takeBackRenaming(recipe, index);
  recipe.edits.erase(recipe.edits.begin() + static_cast<int64_t>(index));
  return recipe;
}

StepCheck effectOf(const Conversion& conversion, size_t index) {
  const Recipe& recipe = conversion.recipe;
  const Edit& edit = recipe.edits.at(index);
  EffectInputs inputs{.samples = recipe.sourceAt(recipe.effectiveSamples()),
                      .shapes = recipe.passes.inputShapes,
                      .values = recipe.passes.inputValues,
                      .rounding = recipe.rounding};
  // Until the preprocessing is baked in, the model wants its pictures normalized.
  for (size_t later = recipe.edits.size(); stageOf(edit) == EditStage::Source && later-- > index;) {
    const auto* bake = std::get_if<edit::BakePreprocessing>(&recipe.edits[later]);
    if (bake && conversion.edits[later].step) setNormalization(inputs.samples.preprocessing, *bake);
  }
  const int64_t step = conversion.edits.at(index).step.value();
  return measureEffect(conversion.timeline.graphAt(step), conversion.timeline.graphAt(step + 1),
                       edit, inputs);
}

}  // namespace lowerdeck
