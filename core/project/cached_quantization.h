#pragma once

#include "core/project/conversion.h"

namespace lowerdeck {

// Quantizes a conversion that awaits it, with `learn`. If its cache knows what that found in
// the recipe's calibration data, it repeats only the steps, and runs no sample.
Result<Conversion> quantizeOrRecall(const Conversion& lowered, const Task& task,
                                    const std::function<Result<Conversion>()>& learn);

}  // namespace lowerdeck
