#pragma once

#include <string>
#include <vector>

#include "core/advise/findings/remedies.h"
#include "core/advise/report/gates.h"
#include "core/project/evaluation.h"

namespace lowerdeck {

// All that `compare` has to say about a conversion. It refers to the first two.
struct Report {
  const Conversion& conversion;
  const Evaluation& evaluation;
  Footprint footprint;
  Findings findings;
  std::vector<std::vector<Offer>> offers;  // For each finding.
  std::vector<GateResult> gates;
};

// The headline figures, each with its name.
std::vector<Property> summaryOf(const Report& report);

// A finding's source nodes, channels and fixes, as far as it has them. A fix that was measured has
// a line of its own, with its effect and the options that apply it.
std::vector<Property> detailsOf(const Report& report, size_t finding);

// "detect, guessed"
std::string taskText(const Comparison& comparison);

// "39.8 dB", or "exact" where there is no error.
std::string sqnrText(double sqnrDb);

// One page that needs no other file and runs no script.
std::string htmlOf(const Report& report);

}  // namespace lowerdeck
