#pragma once

#include <string>
#include <vector>

#include "core/advise/findings/finding.h"
#include "core/advise/report/gates.h"
#include "core/project/evaluation.h"

namespace lowerdeck {

// All that `compare` has to say about a conversion. It refers to the first two.
struct Report {
  const Conversion& conversion;
  const Evaluation& evaluation;
  Footprint footprint;
  Findings findings;
  std::vector<GateResult> gates;
};

// The headline figures, each with its name.
std::vector<Property> summaryOf(const Report& report);

// "39.8 dB", or "exact" where there is no error.
std::string sqnrText(double sqnrDb);

// One page that needs no other file and runs no script.
std::string htmlOf(const Report& report);

}  // namespace lowerdeck
