#pragma once

#include "core/project/conversion.h"

namespace lowerdeck {

// The calibration of an earlier conversion of the same source if it serves `lowered` too, and
// otherwise null. It does if the recipes calibrate alike, or differ only in a target that makes no
// difference to the float graph.
std::shared_ptr<const Calibration> calibrationFor(const Conversion& lowered,
                                                  const Conversion& earlier);

}  // namespace lowerdeck
