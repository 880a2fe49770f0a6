#include "app/commands/comparing.h"

namespace lowerdeck {

Result<Report> reportOn(const Conversion& conversion, const Evaluation& evaluation,
                        const ReportRequest& request, const NoteSink& note, const Task& task) {
  note(evaluation.comparison.notes);
  Report report{conversion, evaluation, TRY(footprintOf(conversion))};
  report.gates = TRY(checkGates(request.gates, evaluation.comparison, report.footprint));
  const Result<std::optional<VelaFigures>> compiled = compileWithVela(conversion, task);
  if (!compiled && compiled.error().cancelled) return Failure(compiled.error());
  if (!compiled) note({&compiled.error().message, 1});
  report.vela = compiled.value_or(std::nullopt);
  report.findings.omission = "They were not looked for.";
  if (request.findsCauses) TRY(addFindings(report, request.triesFixes, task));
  if (report.findings.omission.starts_with("There are no")) note({&report.findings.omission, 1});
  return report;
}

std::string missText(const GateResult& gate) {
  return fmt::format("--{} is missed. {}", gate.name, gate.text);
}

}  // namespace lowerdeck
