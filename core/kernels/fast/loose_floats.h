#pragma once

#include "core/kernels/coding.h"
#include "core/kernels/fast/kernel.h"
#include "core/kernels/geometry.h"

// Float32 kernels, mostly for statistics over many samples. They have no reference twin: each is
// within a few roundings of its operator's definition, for finite inputs.
namespace lowerdeck::kernels::fast {

Kernel floatLogistic(int64_t count);
Kernel floatHardSwish(int64_t count);

// The padding is no part of a window.
Kernel floatMaxPool(const Geometry& geometry, Bounds bounds);
Kernel floatAveragePool(const Geometry& geometry, Bounds bounds);

// Over the middle axis of [outer, count, inner].
Kernel floatMean(int64_t outer, int64_t count, int64_t inner);
// The same, to the bit, of the squares of the numbers that codes of 8 or 16 bits stand for.
Kernel meanOfSquares(Coding input, int64_t outer, int64_t count, int64_t inner);

}  // namespace lowerdeck::kernels::fast
