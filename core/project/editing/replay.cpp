#include "core/project/editing/replay.h"

#include <algorithm>

#include "core/base/option_text.h"
#include "core/base/text.h"
#include "core/edit/apply.h"
#include "core/edit/names.h"
#include "core/rules/fixes/layer_names.h"
#include "core/rules/fixes/widen.h"
#include "core/rules/passes.h"
#include "core/samples/arrays/array_samples.h"
#include "core/samples/sample_folder.h"

namespace lowerdeck {
namespace {

using EditState = EditRecord::State;

std::vector<size_t> indicesAt(const Recipe& recipe, EditStage stage) {
  std::vector<size_t> indices;
  for (size_t i = 0; i < recipe.edits.size(); ++i) {
    if (stageOf(recipe.edits[i]) == stage) indices.push_back(i);
  }
  return indices;
}

template <class Keep>
std::vector<Edit> editsWhere(const Recipe& recipe, const Keep& keep) {
  std::vector<Edit> edits;
  std::ranges::copy_if(recipe.edits, std::back_inserter(edits), keep);
  return edits;
}

bool editSourceAlike(const Recipe& first, const Recipe& second) {
  const auto editsSource = [](const Edit& edit) { return stageOf(edit) == EditStage::Source; };
  return editsWhere(first, editsSource) == editsWhere(second, editsSource);
}

bool wouldRunAlike(const Timeline& timeline, const PassRecord& pass, const Skips& skips) {
  for (int64_t index = pass.begin; index < pass.end; ++index) {
    const Step& step = timeline.step(index);
    if (skips.covers(RuleSite(step.rule.name, step.site))) return false;
  }
  return pass.switchedOff == skips.passes.contains(pass.info.name) &&
         std::ranges::all_of(pass.skipped,
                             [&](const RuleSite& site) { return skips.covers(site); });
}

std::vector<std::string> skippablePasses() {
  std::vector<std::string> names;
  for (const FloatPass& pass : kFloatPasses) {
    if (pass.info.name != kLowerPass.name) names.emplace_back(pass.info.name);
  }
  names.emplace_back(kAcceleratePass.name);
  names.emplace_back(kSchedulePass.name);
  return names;
}

EditRecord recordOfSkip(const Timeline& timeline, const edit::SkipPass& skip) {
  const std::vector<std::string> names = skippablePasses();
  if (std::ranges::count(names, skip.pass) == 0) {
    return {.state = EditState::Refused,
            .reason = fmt::format("The passes that can be switched off are {}.{}", listText(names),
                                  suggestionFor(skip.pass, names))};
  }
  if (timeline.findPass(skip.pass) || isLastPass(skip.pass)) return {EditState::Applied};
  return {.state = EditState::Unreached, .reason = "This conversion does not have that pass."};
}

EditRecord recordOfSkip(const Timeline& timeline, const edit::SkipRule& skip) {
  // Whether a repair would have been made is known only by measuring without it.
  if (isRepairRule(skip.rule) &&
      (skip.node.empty() || LayerNames(timeline).resultOf(skip.node) != NodeId::None)) {
    return {EditState::Applied};
  }
  const Skips own{.rules = {{skip.rule, skip.node}}};
  for (const PassRecord& pass : timeline.passes()) {
    if (std::ranges::any_of(pass.skipped, [&](const RuleSite& site) { return own.covers(site); })) {
      return {EditState::Applied};
    }
  }
  std::set<std::string> others;
  for (int64_t index = 0; index < timeline.stepCount(); ++index) {
    others.emplace(timeline.step(index).rule.name);
  }
  const std::string hint =
      others.contains(skip.rule) ? "" : suggestionFor(skip.rule, {others.begin(), others.end()});
  return {.state = timeline.findPass(kLowerPass.name) ? EditState::Unmatched : EditState::Unreached,
          .reason = fmt::format("The rule has no step{} before quantization.{}",
                                skip.node.empty() ? "" : " at '" + skip.node + "'", hint)};
}

void applyScaleEdits(Conversion& conversion) {
  const Recipe& recipe = conversion.recipe;
  const bool reachesEnd = recipe.until.empty() || recipe.until == kQuantizePass.name;
  for (const size_t index : indicesAt(recipe, EditStage::Scales)) {
    if (!reachesEnd || !conversion.blockers.empty()) {
      conversion.edits[index] = {.state = EditState::Unreached,
                                 .reason = "The conversion stops before scales are set."};
      continue;
    }
    if (!conversion.timeline.findPass(kScalesPass.name)) conversion.timeline.beginPass(kScalesPass);
    conversion.edits[index] =
        applyEdit(conversion.timeline, recipe.edits[index], recipe.passes.target);
  }
}

// Samples go into the edited model, which no longer wants them normalized.
std::vector<std::string> bakingNotes(const Conversion& conversion) {
  const Recipe& recipe = conversion.recipe;
  std::vector<std::string> notes;
  const auto bakes = [](const Edit& edit) {
    return holds_alternative<edit::BakePreprocessing>(edit);
  };
  if (std::ranges::none_of(recipe.edits, bakes)) return notes;
  const Preprocessing given = recipe.calibrationSource().preprocessing;
  if (given.bgr || !given.keepsPixels()) {
    notes.emplace_back(
        fmt::format("The preprocessing is baked into the model, and {}, {} or {} applies it to the "
                    "samples once more. Leave them out.",
                    optionText("mean"), optionText("std"), optionText("bgr")));
  }
  const auto isArray = [](const std::filesystem::path& path) {
    if (path.empty()) return false;
    if (holdsArrays(path)) return true;
    const Result<SampleFolder> folder = listSamples(path, SampleKind::Pictures, {}, 0, {});
    return folder && folder->kind != SampleKind::Pictures;
  };
  if (isArray(recipe.calibration) || isArray(recipe.samples)) {
    notes.emplace_back(
        "The preprocessing is baked into the model, so arrays must hold RGB pixels from 0 to 255.");
  }
  return notes;
}

void noteOnce(Conversion& conversion, std::string note) {
  if (std::ranges::count(conversion.notes, note) == 0) conversion.notes.push_back(std::move(note));
}

}  // namespace

Result<void> applySourceEdits(Conversion& conversion, const Conversion* earlier, const Task& task) {
  const Recipe& recipe = conversion.recipe;
  conversion.edits.assign(recipe.edits.size(), {});
  const std::vector<size_t> indices = indicesAt(recipe, EditStage::Source);
  if (indices.empty()) return {};
  conversion.timeline.beginPass(kEditPass);

  std::vector<size_t> done;
  if (earlier && !earlier->edits.empty() && earlier->recipe.passes.target == recipe.passes.target) {
    done = indicesAt(earlier->recipe, EditStage::Source);
  }
  for (size_t i = 0; i < indices.size(); ++i) {
    TRY(task.report("Editing", static_cast<int64_t>(i), std::ssize(indices)));
    const Edit& edit = recipe.edits[indices[i]];
    EditRecord& record = conversion.edits[indices[i]];
    // One that failed is tried again, since its file may have been mended.
    if (i < done.size() && earlier->recipe.edits[done[i]] == edit && earlier->edits[done[i]].step) {
      record = earlier->edits[done[i]];
      conversion.timeline.append(earlier->timeline.step(*record.step));
    } else {
      done.clear();
      record = applyEdit(conversion.timeline, edit, recipe.passes.target);
    }
  }
  return {};
}

void reportUnmatched(Conversion& conversion, const std::string& sentence) {
  if (conversion.recipe.skipUnmatched) return noteOnce(conversion, sentence);
  conversion.blockers.push_back(
      {.reason = sentence + fmt::format(" Correct it, or leave such entries out with {}.",
                                        optionText("skip-unmatched")),
       .invalid = true,
       .unmatched = true});
}

Skips skipsOf(const Recipe& recipe) {
  Skips skips;
  for (const Edit& edit : recipe.edits) {
    if (const auto* skip = std::get_if<edit::SkipPass>(&edit)) skips.passes.insert(skip->pass);
    if (const auto* skip = std::get_if<edit::SkipRule>(&edit)) {
      skips.rules.emplace(skip->rule, skip->node);
    }
  }
  skips.passes.erase(std::string(kLowerPass.name));
  return skips;
}

bool takeOverPass(Conversion& conversion, const Conversion* earlier, const PassInfo& pass) {
  const PassRecord* old = earlier ? earlier->timeline.findPass(pass.name) : nullptr;
  Timeline& timeline = conversion.timeline;
  if (!old || old->begin != timeline.stepCount() ||
      earlier->recipe.passes != conversion.recipe.passes ||
      !editSourceAlike(earlier->recipe, conversion.recipe) ||
      !wouldRunAlike(earlier->timeline, *old, skipsOf(conversion.recipe))) {
    return false;
  }
  timeline.beginPass(pass, old->switchedOff);
  for (int64_t index = old->begin; index < old->end; ++index) {
    timeline.append(earlier->timeline.step(index));
  }
  for (const Declined& declined : old->declined) timeline.addDeclined(declined);
  for (const RuleSite& site : old->skipped) timeline.addSkipped(site);
  return true;
}

void concludeEdits(Conversion& conversion) {
  const Recipe& recipe = conversion.recipe;
  conversion.edits.resize(recipe.edits.size());
  for (const size_t index : indicesAt(recipe, EditStage::Passes)) {
    const Edit& edit = recipe.edits[index];
    const auto* pass = std::get_if<edit::SkipPass>(&edit);
    conversion.edits[index] = pass ? recordOfSkip(conversion.timeline, *pass)
                                   : recordOfSkip(conversion.timeline, get<edit::SkipRule>(edit));
  }
  if (!conversion.awaitsQuantization()) applyScaleEdits(conversion);

  for (size_t index = 0; index < conversion.edits.size(); ++index) {
    const EditState state = conversion.edits[index].state;
    if (state == EditState::Unreached) noteOnce(conversion, reportOf(conversion, index));
    if (state == EditState::Unmatched) reportUnmatched(conversion, reportOf(conversion, index));
    if (state == EditState::Refused) {
      conversion.blockers.push_back({.reason = reportOf(conversion, index), .invalid = true});
    }
  }
  for (std::string& note : bakingNotes(conversion)) noteOnce(conversion, std::move(note));
}

bool editFloatsAlike(const Recipe& first, const Recipe& second) {
  // A skipped step is found by name, so with one of those a new name may matter.
  const bool skips = !skipsOf(first).rules.empty();
  const auto matters = [&](const Edit& edit) {
    return stageOf(edit) != EditStage::Scales && (skips || !changesOnlyLabels(edit));
  };
  return editsWhere(first, matters) == editsWhere(second, matters);
}

bool keepsFreeBatch(const Conversion& conversion) {
  const Recipe& recipe = conversion.recipe;
  const Graph& edited = conversion.timeline.edited();
  const auto setsShapes = [](const Edit& edit) {
    return holds_alternative<edit::SetInputShapes>(edit);
  };
  const auto hasFreeBatch = [&](const Port& port) {
    return !edited.shape(port.value).empty() && edited.shape(port.value)[0] == kFreeDim;
  };
  return edited.info().format == ModelFormat::Onnx && recipe.quantize == Precision::Float &&
         !recipe.passes.changesInputs() && std::ranges::any_of(recipe.edits, setsShapes) &&
         std::ranges::any_of(edited.inputs(), hasFreeBatch);
}

std::string reportOf(const Conversion& conversion, size_t index) {
  const EditRecord& record = conversion.edits.at(index);
  if (record.reason.empty()) return {};
  return fmt::format("Edit {} ({}) is {}. {}", index + 1, summaryOf(conversion.recipe.edits[index]),
                     record.state == EditState::Refused ? "refused" : "unused", record.reason);
}

}  // namespace lowerdeck
