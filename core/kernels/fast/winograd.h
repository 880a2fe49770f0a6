#pragma once

#include "core/kernels/fast/kernel.h"
#include "core/kernels/reference/convolution.h"

// 3×3 convolutions by Winograd's F(4×4, 3×3), with a quarter of the products. The kernel is empty
// for other layers, and where it does not pay.
namespace lowerdeck::kernels::fast {

// Its error is up to about 1e-5 of the largest result nearby.
Kernel winogradConvolution(const reference::Convolution& convolution, reference::Floats filters,
                           const FloatProduct& product);

// Exact. It takes int8 data, with filters whose sums cannot reach kWinogradSumLimit.
Kernel winogradConvolution(const reference::Convolution& convolution, Coding input,
                           reference::Centered filters, const IntegerProduct& product);

}  // namespace lowerdeck::kernels::fast
