#pragma once

#include <string>
#include <vector>

#include "core/advise/findings/finding.h"
#include "core/project/conversion.h"
#include "core/quant/fix.h"

namespace lowerdeck {

// The fixes that are worth measuring for a finding, likeliest first. None if the cause lies in the
// data or the model alone, or if the layer came quantized.
std::vector<Fix> remediesFor(const Conversion& conversion, const Finding& finding);

// Every fix that a node of the conversion's result might take.
std::vector<Fix> fixesAt(const Conversion& conversion, NodeId node);

// The fixes for all layers at once, and for the outputs. None unless the conversion calibrated.
std::vector<Fix> wholeModelFixes(const Conversion& conversion);

// Without the layers: "Equalize channels", "int16 here"
std::string shortTitleOf(const Fix& fix);

// A finding's source nodes, channels and fixes, as far as it has them.
std::vector<Property> detailsOf(const Conversion& conversion, const Finding& finding);

}  // namespace lowerdeck
