#pragma once

#include "core/tensor/tensor.h"
#include "core/tensor/tensor_type.h"

namespace lowerdeck {

// code = zeroPoint + round(value / scale), ties away from zero, clamped to the type. NaN gives the
// zero point. For 8- and 16-bit types the division is in float32, as on the device.
Tensor quantize(const Tensor& floats, ElementType to, const QuantParams& quant);

Tensor dequantize(const Tensor& codes, const QuantParams& quant);

// The numbers that a tensor of this type stands for, as float32.
Tensor realValues(const Tensor& tensor, const TensorType& type);
// And back, if the type is quantized.
inline Tensor storedValues(const Tensor& reals, const TensorType& type) {
  return type.quant ? quantize(reals, type.element, *type.quant) : reals;
}

}  // namespace lowerdeck
