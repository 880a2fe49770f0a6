#include <algorithm>

#include "app/cli/command.h"
#include "app/cli/limits.h"
#include "app/cli/table.h"
#include "app/commands/tuning_text.h"
#include "core/advise/report/effect_text.h"
#include "core/advise/tuning/verdict.h"
#include "core/base/text.h"
#include "core/project/model_file.h"

namespace lowerdeck::cli {
namespace {

void declareTune(CLI::App& command, Arguments& arguments) {
  command.add_option("-o,--output", arguments.output, "The recipe to write")
      ->required()
      ->type_name("RECIPE.json")
      ->check([](const std::string& path) {
        return formatOf(path) ? "tune writes a recipe; end the name in .json." : "";
      });
  TuningGoal& goal = arguments.goal;
  CLI::Option* mixed =
      command.add_flag("--mixed", goal.mixed,
                       "Lets layers have int4 or int8 weights, and int8 or int16 activations");
  declareSizeLimit(command, "--max-size", goal.maxSize, "The largest file");
  declareSizeLimit(command, "--max-arena", goal.maxArena, "The largest arena in TFLite Micro");
  declareLimit(command, "--min-sqnr", goal.minSqnrDb, "dB",
               "The least SQNR of each output, on held-back samples");
  declareNamedLimits(command, "--min-metric", goal.minMetrics,
                     "Likewise for a metric of the task; repeatable");
  command.add_option("--point", arguments.point, "Writes this line of the table of size and error")
      ->check(CLI::PositiveNumber.description(""))
      ->type_name("N")
      ->needs(mixed);
  declareConversion(command, arguments);
  declareJson(command, arguments);
}

std::string decibels(double sqnrDb) { return fmt::format("{:.1f} dB", sqnrDb); }

std::string trialsText(const Tuning& tuning) {
  const TaskResult& task = tuning.start.score.task;
  Rows rows{{metricName(task), "SQNR", "Mean gain", "", "Fix"},
            {task.mainText(), decibels(tuning.start.score.sqnrDb), "", "", "As given"}};
  for (const Trial& trial : tuning.trials) {
    rows.push_back({trial.metric && task.main() ? task.main()->textOf(*trial.metric) : "",
                    decibels(trial.sqnrDb), fmt::format("{:+.1f} dB", trial.gainDb),
                    trial.accepted ? "kept" : "rejected", trial.title});
  }
  const bool inTurns = tuning.folds > 1;
  return fmt::format("Learned from {}{}, and judged on the {} held back{}:\n{}",
                     countText(tuning.learningSamples, "calibration sample"),
                     inTurns ? " at a time" : "", tuning.start.score.sampleCount,
                     inTurns ? " in turn" : "", tableText(rows, ">>><<"));
}

// Sizes run down the page, and a bar shows each one's SQNR.
std::string pointsText(const Tuning& tuning) {
  constexpr double kLongestBar = 24;
  double highest = 1;
  for (const TuningPoint& point : tuning.points) highest = std::max(highest, point.score.sqnrDb);
  Rows rows{{"", "Types", "Flash", "Arena", "int16 bytes", metricName(tuning.start.score.task),
             "SQNR", ""}};
  for (const TuningPoint& point : tuning.points) {
    const Footprint& footprint = point.score.footprint;
    const auto bar = static_cast<size_t>(kLongestBar * std::max(point.score.sqnrDb, 0.0) / highest);
    rows.push_back({fmt::format("{}{}", &point == &tuning.best() ? "> " : "", rows.size()),
                    point.title, bytesText(footprint.flashBytes),
                    footprint.arena ? bytesText(footprint.arena->totalBytes()) : "-",
                    fmt::format("{:.0f}%", 100 * point.mixture.int16Bytes),
                    point.score.task.mainText(), decibels(point.score.sqnrDb),
                    std::string(bar, '#')});
  }
  return "\nSize against error; --point picks another line:\n" + tableText(rows, "><>>>>><");
}

std::string verdictText(const TuningVerdict& verdict) {
  const auto& [before, after] = verdict;
  std::string text = fmt::format("On the {} of --samples: {} before, {} after",
                                 countText(after.sampleCount, "sample"), decibels(before.sqnrDb),
                                 decibels(after.sqnrDb));
  if (before.accuracy() && after.accuracy()) {
    text += fmt::format("; top-1 {:.2f}% before, {:.2f}% after", 100 * *before.accuracy(),
                        100 * *after.accuracy());
  } else if (after.task.main()) {
    text += fmt::format("; {} {} before, {} after", metricName(after.task), before.task.mainText(),
                        after.task.mainText());
  }
  return text + ".\n";
}

std::string tuningText(const Tuning& tuning, const Arguments& arguments) {
  const TuningPoint& best = tuning.best();
  return fmt::format(
      "{}{}\nWrote {}: {}, {} in {}; it began with {} in {}.\n", trialsText(tuning),
      tuning.points.size() > 1 ? pointsText(tuning) : "", arguments.output.string(), best.title,
      decibels(best.score.sqnrDb), bytesText(best.score.footprint.flashBytes),
      decibels(tuning.start.score.sqnrDb), bytesText(tuning.start.score.footprint.flashBytes));
}

Result<ExitStatus> runTune(const Arguments& arguments, Outputs& outputs, Console& console) {
  const auto [recipe, source] = TRY(openJob(arguments, outputs));
  TRY(outputs.claim(arguments.output, FileKind::Recipe));
  const auto save = [&](const Recipe& best) -> Result<void> {
    Outputs both(arguments.recipe.overwrite);
    TRY(both.addRecipe(arguments.output, best));
    return commitWithRecipe(both, best, arguments.recipe);
  };
  if (!recipe.samples.empty())
    console.notes(TRY(checkJudgingSamples(source, recipe, console.task())));
  // Each better recipe is written at once, so a bad path shows early and a killed run has one.
  std::stop_source giveUp;
  Task task = console.task();
  task.stop = giveUp.get_token();
  task.onProgress = [&](std::string_view stage, int64_t done, int64_t total) {
    if (!console.task().report(stage, done, total)) giveUp.request_stop();
  };
  Result<Tuning> tuned = tune(source, recipe, arguments.goal, task, [&](const Tuning& state) {
    if (!save(state.best().recipe)) giveUp.request_stop();
  });
  Tuning tuning = TRY(std::move(tuned));
  const bool hasPoint = arguments.point <= tuning.points.size();
  if (arguments.point > 0 && hasPoint) tuning.chosen = arguments.point - 1;
  TRY(save(tuning.best().recipe));
  console.notes(tuning.notes);

  if (!arguments.json) TRY(console.print(tuningText(tuning, arguments)));
  std::optional<TuningVerdict> verdict;
  if (!recipe.samples.empty() && !tuning.cancelled) {
    verdict = TRY(judgeTuning(source, tuning, console.task()));
    if (!arguments.json) TRY(console.print(verdictText(*verdict)));
  }
  if (arguments.json) TRY(console.printJson(tuningJson(tuning, arguments.goal, verdict)));
  if (tuning.cancelled) {
    console.error("Cancelled. The recipe is the best that was found so far.");
    return ExitStatus::Interrupted;
  }
  if (!hasPoint) return missingPoint(tuning, arguments.point);
  if (arguments.goal.isMetBy(tuning.best().score)) return ExitStatus::Done;
  console.error(missText(tuning, arguments.goal));
  return ExitStatus::FailedCheck;
}

}  // namespace

const Command kTuneCommand{"tune", "Searches fixes that win back accuracy, and writes a recipe",
                           declareTune, runTune};

}  // namespace lowerdeck::cli
