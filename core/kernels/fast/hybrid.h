#pragma once

#include "core/kernels/fast/kernel.h"
#include "core/kernels/reference/hybrid.h"

namespace lowerdeck::kernels::fast {

// As reference::convolveHybrid(). Empty for a depthwise layer, and if a sum could pass 32 bits.
Kernel hybridConvolution(const reference::Convolution& convolution, reference::Centered filters,
                         const reference::HybridProduct& product);

}  // namespace lowerdeck::kernels::fast
