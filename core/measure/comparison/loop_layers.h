#pragma once

#include "core/measure/comparison/comparison.h"

namespace lowerdeck {

// The error of each layer in the body of a While, over its first rounds on a few samples. The rows
// are named "LOOP/LAYER", and point to the loop's node.
Result<std::vector<LayerComparison>> compareInLoop(const ComparedModels& models, const Node& loop,
                                                   const SampleSet& samples, const Task& task);

}  // namespace lowerdeck
