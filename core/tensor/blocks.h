#pragma once

#include "core/tensor/tensor.h"
#include "core/tensor/tensor_type.h"

// Tensors that have a scale for each block. In all of these the block divides the shape.
namespace lowerdeck {

// How many blocks lie along each axis.
Shape gridOf(const Shape& shape, const Shape& block);

// A matrix with a row for each block.
Tensor blockRowsOf(const Tensor& tensor, const Shape& block);

QuantParams transposedBlocks(QuantParams quant, const Shape& shape, const Permutation& permutation);

// real = codes.reshaped(shape) * factors + terms, where both broadcast.
struct BlockArithmetic {
  Shape shape;
  Tensor factors;
  std::optional<Tensor> terms;  // Missing if all are 0.
};
BlockArithmetic blockArithmeticOf(const TensorType& type);

}  // namespace lowerdeck
