#pragma once

#include <utility>
#include <vector>

#include "core/base/task.h"
#include "core/diff/outline.h"

namespace lowerdeck {

// The pairs of vertices whose largest constants are alike, and unlike any other's. Alike allows for
// quantization and for a few changed elements. In the first outline's order.
Result<std::vector<std::pair<int, int>>> pairsByWeights(const Outline& first, const Outline& second,
                                                        const Task& task);

}  // namespace lowerdeck
