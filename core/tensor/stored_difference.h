#pragma once

#include "core/tensor/statistics.h"
#include "core/tensor/tensor_type.h"

namespace lowerdeck {

// The difference() between a float32 reference, held within [low, high], and the real numbers that
// `stored` stands for. It makes no copy of either.
Difference storedDifference(const Tensor& reference, float low, float high, const Tensor& stored,
                            const TensorType& type);

}  // namespace lowerdeck
