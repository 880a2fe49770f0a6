#pragma once

#include "core/quant/calibration.h"

namespace lowerdeck {

// As calibrate(), but the histograms stay empty. That is enough for min-max ranges.
Result<Calibration> calibrateExtremes(const Graph& graph, const SampleSet& samples,
                                      const Task& task);

}  // namespace lowerdeck
