#pragma once

#include "core/project/evaluation.h"

namespace lowerdeck {

// A table of the worst samples, and what both models made of the first few.
Result<std::string> worstSamplesHtml(const Conversion& conversion, const Evaluation& evaluation,
                                     bool showsSamples);

}  // namespace lowerdeck
