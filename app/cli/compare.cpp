#include <algorithm>

#include "app/cli/command.h"
#include "app/cli/limits.h"
#include "app/cli/table.h"
#include "app/commands/comparing.h"
#include "core/advise/findings/remedies.h"
#include "core/advise/report/report.h"
#include "core/base/text.h"

namespace lowerdeck::cli {
namespace {

void declareCompare(CLI::App& command, Arguments& arguments) {
  declareJson(command, arguments);
  CLI::Option* report =
      command.add_option("--report", arguments.report, "Also writes an HTML page")
          ->type_name("OUT.html");
  command
      .add_flag("--report-samples", arguments.reportSamples,
                "Puts the worst samples' pictures into that page")
      ->needs(report);
  CLI::Option* skip = command.add_flag("--no-findings", arguments.skipFindings,
                                       "Does not look for the error's causes");
  command.add_flag("--try-fixes", arguments.tryFixes, "Measures each fix that a finding offers")
      ->excludes(skip);
  Gates& gates = arguments.gates;
  declareLimit(command, "--min-sqnr", gates.minSqnrDb, "dB",
               "Exits with 3 if the SQNR of an output or a part is lower, in dB");
  declareLimit(command, "--max-accuracy-drop", gates.maxAccuracyDrop, "%",
               "Exits with 3 if top-1 drops by more percentage points");
  declareNamedLimits(command, "--min-metric", gates.minMetrics,
                     "Exits with 3 if a metric of the task is lower; repeatable");
  declareNamedLimits(command, "--max-metric", gates.maxMetrics, "Likewise if it is higher");
  declareSizeLimit(command, "--max-size", gates.maxFlashBytes,
                   "Exits with 3 if the file is larger: bytes, KB or MB");
  declareConversion(command, arguments);
}

std::string layersText(const std::vector<LayerComparison>& layers) {
  if (layers.empty()) return "";
  Rows rows{{"local", "accumulated", "operator", "name"}};
  for (const LayerComparison& layer : layers) {
    rows.push_back(
        {sqnrText(layer.localSqnrDb), sqnrText(layer.accumulatedSqnrDb), layer.title, layer.name});
  }
  return "SQNR by layer, where higher is better\n" + tableText(rows, ">><<") + "\n";
}

std::string findingsText(const Report& report) {
  if (report.findings.sampleCount == 0) return "";
  std::string text = fmt::format("Findings\n  {}\n", searchText(report.findings));
  for (size_t index = 0; const Finding& finding : report.findings.list) {
    text += fmt::format("  {}. {} ({}), {}\n     {}\n", index + 1, titleOf(finding),
                        nameOf(finding.cause), shareText(finding), finding.text);
    for (const auto& [name, detail] : detailsOf(report, index++)) {
      text += fmt::format("     {}: {}\n", name, detail);
    }
  }
  const auto isUntried = [](const std::vector<Offer>& offers) {
    return !offers.empty() && !offers[0].effect;
  };
  if (std::ranges::any_of(report.offers, isUntried))
    text += "  --try-fixes measures the fixes, and says which of them help.\n";
  return text + "\n";
}

std::string summaryText(const Report& report) {
  const Comparison& comparison = report.evaluation.comparison;
  Rows rows;
  for (const auto& [name, text] : summaryOf(report)) rows.push_back({name, text});
  for (const GateResult& gate : report.gates) {
    rows.push_back({"--" + gate.name, (gate.passed ? "Passed. " : "Missed. ") + gate.text});
  }
  return fmt::format("On {}{}\n{}", countText(comparison.sampleCount, "sample"),
                     comparison.againstDequantized ? ", against the dequantized model" : "",
                     tableText(rows, "<<"));
}

Result<ExitStatus> runCompare(const Arguments& arguments, Outputs& outputs, Console& console) {
  const Job job = TRY(openJob(arguments, outputs));
  if (!arguments.report.empty()) TRY(outputs.claim(arguments.report, FileKind::Report));
  const Conversion conversion = TRY(convertWithNotes(job, console));
  const Evaluation evaluation = TRY(evaluate(conversion, console.task()));
  const Report report = TRY(reportOn(conversion, evaluation,
                                     {arguments.gates, !arguments.skipFindings, arguments.tryFixes},
                                     console.noteSink(), console.task()));
  if (!arguments.report.empty())
    TRY(outputs.add(arguments.report, FileKind::Report,
                    FileContents(TRY(htmlOf(report, arguments.reportSamples)))));
  TRY(commitWithRecipe(outputs, job.recipe, arguments.recipe));
  TRY(arguments.json ? console.printJson(comparisonJson(report))
                     : console.print(layersText(evaluation.comparison.layers) +
                                     findingsText(report) + summaryText(report)));
  for (const GateResult& gate : report.gates) {
    if (!gate.passed) console.error(missText(gate));
  }
  return std::ranges::all_of(report.gates, &GateResult::passed) ? ExitStatus::Done
                                                                : ExitStatus::FailedCheck;
}

}  // namespace

const Command kCompareCommand{"compare", "Measures the converted model against the source",
                              declareCompare, runCompare};

}  // namespace lowerdeck::cli
