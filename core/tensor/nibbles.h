#pragma once

#include "core/tensor/tensor.h"

// In ONNX and TFLite files two 4-bit elements share a byte, the first in its low half.
namespace lowerdeck {

Tensor packInt4(const Tensor& elements);
Tensor unpackInt4(std::span<const std::byte> packed, const Shape& shape,
                  ElementType element = ElementType::Int4);

}  // namespace lowerdeck
