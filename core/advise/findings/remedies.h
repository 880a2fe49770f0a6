#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/advise/findings/finding.h"
#include "core/advise/fixes/fix_effect.h"

namespace lowerdeck {

// A fix for a finding.
struct Offer {
  Fix fix;
  std::optional<Result<FixEffect>> effect;  // Missing until it has been measured.

  bool helps() const { return effect && *effect && (*effect)->helps(); }
};

// Of those that were measured to help: one that clearly helps the task, and then one that changes
// no type, since wider types cost memory and time. Null if there is none.
const Offer* recommendedOf(std::span<const Offer> offers);

// The fixes that are worth measuring for a finding, likeliest first. None if the cause lies in the
// data or the model alone, or if the layer came quantized. Those that are in effect are left out.
std::vector<Offer> remediesFor(const Conversion& conversion, const Finding& finding);

// Every fix that a node of the conversion's result might take.
std::vector<Fix> fixesAt(const Conversion& conversion, NodeId node);

// The fixes for all layers at once, and for the outputs. None unless the conversion calibrated.
std::vector<Fix> wholeModelFixes(const Conversion& conversion);

// Without the layers: "Equalize channels", "int16 here"
std::string shortTitleOf(const Fix& fix);

}  // namespace lowerdeck
