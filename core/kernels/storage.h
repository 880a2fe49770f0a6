#pragma once

#include <vector>

#include "core/kernels/coding.h"
#include "core/tensor/tensor.h"
#include "core/tensor/tensor_type.h"

// Between tensors of int4, int8, uint8, int16 or int32, and the numbers that kernels work on.
namespace lowerdeck::kernels {

std::vector<int32_t> widened(const Tensor& codes);
// The codes fit the type.
Tensor narrowed(Codes codes, ElementType type, const Shape& shape);

// Each code minus its zero point. The differences fit 16 bits.
std::vector<int16_t> centered(const Tensor& codes, const QuantParams& quant);

}  // namespace lowerdeck::kernels
