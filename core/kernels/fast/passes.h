#pragma once

#include "core/kernels/fast/filter_bank.h"

// Lays a convolution out for its loop: which units of the staged input each output reads, and the
// weights in that order.
namespace lowerdeck::kernels::fast {

// One for each group, and in a transposed convolution for each remainder of the strides.
std::vector<ProductPass> productPassesOf(const reference::Convolution& convolution,
                                         const Staging& staging, const FilterBank& filters,
                                         const ProductLoops& loops);

// Each output channel reads the input channel of its own index. The staging has a phase for each
// column of a stride.
DepthwisePass depthwisePassOf(const Geometry& geometry, const Staging& staging,
                              const FilterBank& filters, int64_t lanes);

}  // namespace lowerdeck::kernels::fast
