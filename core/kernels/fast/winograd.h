#pragma once

#include "core/kernels/fast/kernel.h"
#include "core/kernels/reference/convolution.h"

namespace lowerdeck::kernels::fast {

// A 3×3 float convolution by Winograd's F(4×4, 3×3), with a quarter of the products. Its error is
// up to about 1e-5 of the largest result nearby. Empty for other layers, and where it does not pay.
Kernel winogradConvolution(const reference::Convolution& convolution, reference::Floats filters,
                           const FloatProduct& product);

}  // namespace lowerdeck::kernels::fast
