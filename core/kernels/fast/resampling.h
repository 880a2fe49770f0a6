#pragma once

#include <array>
#include <optional>

#include "core/kernels/fast/kernel.h"
#include "core/kernels/reference/resize.h"
#include "core/tensor/shape.h"

// The twins of reference/pools.h, reductions.h and resize.h.
namespace lowerdeck::kernels::fast {

Kernel averagePool(const Geometry& geometry, ElementType type, CodeRange range);
Kernel maxPool(const Geometry& geometry, ElementType type, CodeRange range);

// The shape as [outer, count, inner], with the reduced axes in the middle, if they are neighbours.
std::optional<std::array<int64_t, 3>> foldedAround(const Shape& input,
                                                   const std::vector<bool>& reduced);

// MEAN or SUM, which differ in the multiplier. Empty unless the reduced axes are neighbours.
Kernel reduceSum(const Shape& input, const std::vector<bool>& reduced, Coding coding,
                 Multiplier multiplier, const OutputStage& stage);

// These take float32 too.
Kernel resizeNearest(const reference::Resizing& resizing, ElementType type);
Kernel resizeBilinear(const reference::Resizing& resizing, ElementType type);

}  // namespace lowerdeck::kernels::fast
