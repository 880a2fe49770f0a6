#pragma once

#include "app/commands/job.h"
#include "core/advise/report/report.h"

namespace lowerdeck {

struct ReportRequest {
  Gates gates;
  bool findsCauses = true;
  bool triesFixes = false;
};

// The report refers to the conversion and the evaluation.
Result<Report> reportOn(const Conversion& conversion, const Evaluation& evaluation,
                        const ReportRequest& request, const NoteSink& note, const Task& task);

std::string missText(const GateResult& gate);

}  // namespace lowerdeck
