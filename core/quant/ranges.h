#pragma once

#include "core/quant/calibration.h"

namespace lowerdeck {

// The part of an activation's values that its codes are spread over. `steps` is the number of
// codes less one, and `percentile` is read by that method only.
RealRange chooseRange(const ActivationStatistics& statistics, RangeMethod method, int64_t steps,
                      double percentile);

}  // namespace lowerdeck
