#pragma once

#include "core/kernels/fast/kernel.h"
#include "core/kernels/reference/convolution.h"

namespace lowerdeck::kernels::fast {

// As convolution(), for a layer whose output channels leave many lanes of a vector idle. It takes
// several output pixels as one with all their channels. Empty where that does not pay.
Kernel narrowConvolution(const reference::Convolution& convolution, Coding input,
                         reference::Centered filters, const IntegerProduct& product);

}  // namespace lowerdeck::kernels::fast
