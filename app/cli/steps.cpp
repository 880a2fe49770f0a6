#include <algorithm>

#include "app/cli/command.h"
#include "app/cli/table.h"
#include "core/base/text.h"
#include "core/project/export.h"
#include "core/project/model_file.h"

namespace lowerdeck::cli {
namespace {

void declareSteps(CLI::App& command, Arguments& arguments) {
  command.add_flag("--check", arguments.check, "Runs each step before and after, and compares");
  command
      .add_option("--export", arguments.exportFormat,
                  "Also lists the passes that writing such a file adds")
      ->type_name("FORMAT")
      ->check([](const std::string& name) {
        const Result<ModelFormat> format = formatOf("model." + name);
        return format ? std::string() : format.error().message;
      });
  declareJson(command, arguments);
  declareConversion(command, arguments);
}

int64_t countOf(const Checks& checks, Verdict verdict) {
  return std::ranges::count(checks, verdict, &StepCheck::verdict);
}

std::string passText(const Timeline& timeline, const PassRecord& pass, const Checks& checks,
                     bool checked) {
  Rows rows;
  const auto add = [&](std::string number, std::string_view verdict, std::string_view rule,
                       std::string text) {
    rows.push_back({std::move(number), std::string(rule), std::move(text)});
    if (checked) rows.back().emplace(rows.back().begin() + 1, verdict);
  };
  for (int64_t index = pass.begin; index < pass.end; ++index) {
    const Step& step = timeline.step(index);
    const StepCheck& check = checks[index];
    add(std::to_string(index + 1), nameOf(check.verdict), step.rule.name, step.patch.reason);
    if (check.verdict != Verdict::Passed && !check.detail.empty()) add("", "", "", check.detail);
  }
  for (const Declined& declined : pass.declined) {
    add("-", "", declined.rule.name,
        fmt::format("Left '{}' alone: {}", declined.nodeName, declined.reason));
  }
  return fmt::format("{}: {}\n{}\n{}\n", pass.info.title, countText(pass.end - pass.begin, "step"),
                     pass.info.summary, tableText(rows, "><<<"));
}

std::string stepsText(const Conversion& conversion, const Checks& checks, bool checked) {
  const Timeline& timeline = conversion.timeline;
  std::string text;
  for (const PassRecord& pass : timeline.passes())
    text += passText(timeline, pass, checks, checked);
  for (const auto* blockers : {&conversion.blockers, &conversion.writeBlockers}) {
    for (const Blocker& blocker : *blockers) text += "Blocker: " + blocker.message() + "\n";
  }
  text += countText(timeline.stepCount(), "step");
  if (checked) {
    text += fmt::format(": {} passed, {} failed, {} unchecked, {} lossy",
                        countOf(checks, Verdict::Passed), countOf(checks, Verdict::Failed),
                        countOf(checks, Verdict::Unchecked), countOf(checks, Verdict::Lossy));
  }
  return text + ".\n";
}

Result<ExitStatus> runSteps(const Arguments& arguments, Outputs& outputs, Console& console) {
  Job job = TRY(openJob(arguments, outputs));
  const Result<ModelFormat> format = formatOf("model." + arguments.exportFormat);
  if (format) job.recipe = trimmedFor(job.recipe, *format);
  Conversion conversion = TRY(convertWithNotes(job, console));
  if (format) conversion.timeline = TRY(exportSteps(conversion, *format, console.task()));
  const Checks checks = arguments.check ? TRY(checkConversion(conversion, console.task()))
                                        : withoutChecking(conversion.timeline);
  TRY(commitWithRecipe(outputs, conversion.recipe, arguments.recipe));
  TRY(arguments.json ? console.printJson(stepsJson(conversion, checks))
                     : console.print(stepsText(conversion, checks, arguments.check)));

  const int64_t failed = countOf(checks, Verdict::Failed);
  if (failed == 0) return ExitStatus::Done;
  console.error(fmt::format("The check failed for {}.", countText(failed, "step")));
  return ExitStatus::FailedCheck;
}

}  // namespace

const Command kStepsCommand{"steps", "Lists every rewrite, and every near miss, with its reason",
                            declareSteps, runSteps};

}  // namespace lowerdeck::cli
