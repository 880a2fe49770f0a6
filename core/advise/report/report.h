#pragma once

#include <string>
#include <vector>

#include "core/advise/findings/remedies.h"
#include "core/advise/report/gates.h"
#include "core/project/evaluation.h"
#include "core/project/vela.h"

namespace lowerdeck {

// All that `compare` has to say about a conversion. It refers to the first two.
struct Report {
  const Conversion& conversion;
  const Evaluation& evaluation;
  Footprint footprint;
  Findings findings;
  std::vector<std::vector<Offer>> offers;  // For each finding.
  std::vector<GateResult> gates;
  std::optional<VelaFigures> vela;
};

// The figures and the gates hold without findings, so a search that fails only leaves its reason.
Result<void> addFindings(Report& report, bool triesFixes, const Task& task);

// The headline figures, each with its name.
std::vector<Property> summaryOf(const Report& report);

// A finding's source nodes, channels and fixes, as far as it has them. A fix that was measured has
// a line of its own, with its effect and the options that apply it.
std::vector<Property> detailsOf(const Report& report, size_t finding);

// "detect, guessed"
std::string taskText(const Comparison& comparison);

// One page that needs no other file and runs no script. Unless it `showsSamples`, it holds nothing
// of them but their names and what the models made of them.
Result<std::string> htmlOf(const Report& report, bool showsSamples);

}  // namespace lowerdeck
