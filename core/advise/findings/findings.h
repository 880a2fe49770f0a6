#pragma once

#include "core/advise/findings/finding.h"
#include "core/project/evaluation.h"

namespace lowerdeck {

// Finds where a quantized model loses accuracy, and why. Statistics of each layer name suspects,
// and the likeliest are measured on a few of the evaluation's samples. The result does not depend
// on the thread count.
Result<Findings> findCauses(const Conversion& conversion, const Evaluation& evaluation,
                            const Task& task);

}  // namespace lowerdeck
