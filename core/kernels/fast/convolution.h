#pragma once

#include "core/kernels/fast/kernel.h"
#include "core/kernels/reference/convolution.h"

// As reference::convolve(), with the filters packed once. The input is the data. The kernel is
// empty for tensors of 4 GB and more, and where the padding would dwarf the image.
namespace lowerdeck::kernels::fast {

// The filters are within ±255.
Kernel convolution(const reference::Convolution& convolution, Coding input,
                   reference::Centered filters, const IntegerProduct& product);
// The same, without looking for a cheaper form of the layer.
Kernel directConvolution(const reference::Convolution& convolution, Coding input,
                         reference::Centered filters, const IntegerProduct& product);

// From int16 data to int32 sums, which wrap. Empty for a depthwise layer.
Kernel productSums(const reference::Convolution& convolution, reference::Centered filters);

// Each sum is made in the reference's order, and without fused multiply-adds.
Kernel convolution(const reference::Convolution& convolution, reference::Floats filters,
                   const FloatProduct& product);
// With them, where the processor has them.
Kernel fusedConvolution(const reference::Convolution& convolution, reference::Floats filters,
                        const FloatProduct& product);

}  // namespace lowerdeck::kernels::fast
