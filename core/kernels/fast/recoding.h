#pragma once

#include "core/kernels/fast/kernel.h"
#include "core/kernels/reference/activations.h"
#include "core/tensor/tensor.h"

// Operators whose every output depends on one input element. Codes have 8 or 16 bits.
namespace lowerdeck::kernels::fast {

// What a reference kernel gives for each code of a type.
reference::CodeTable tableOf(ElementType input,
                             const std::function<void(Codes, MutableCodes)>& plain);

// The results have as many bits as the codes.
Kernel lookUp(const reference::CodeTable& table, int64_t count);
// `table` has the result for each byte, by its bits. Results have one byte or four.
Kernel lookUpBytes(const Tensor& table, int64_t count);
// Its inputs are 8-bit codes [pixel][channel], and tables of bytes [channel][kByteCodes]. Empty
// for too few pixels.
Kernel lookUpByChannel(int64_t pixels, int64_t channels);

Kernel requantizer(Coding input, const OutputStage& stage, int64_t count);
// From float32 and to float32.
Kernel quantizer(Coding output, int64_t count);
Kernel dequantizer(Coding input, int64_t count);

}  // namespace lowerdeck::kernels::fast
