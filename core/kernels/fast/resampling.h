#pragma once

#include "core/kernels/fast/kernel.h"
#include "core/kernels/reference/resize.h"
#include "core/tensor/shape.h"

// The twins of reference/pools.h, reductions.h and resize.h.
namespace lowerdeck::kernels::fast {

Kernel averagePool(const Geometry& geometry, ElementType type, CodeRange range);
Kernel maxPool(const Geometry& geometry, ElementType type, CodeRange range);

// MEAN or SUM, which differ in the multiplier. Empty unless the reduced axes are neighbours.
Kernel reduceSum(const Shape& input, const std::vector<bool>& reduced, Coding coding,
                 Multiplier multiplier, const OutputStage& stage);

Kernel resizeNearest(const reference::Resizing& resizing, ElementType type);
Kernel resizeBilinear(const reference::Resizing& resizing, ElementType type);

}  // namespace lowerdeck::kernels::fast
