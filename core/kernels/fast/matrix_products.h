#pragma once

#include "core/kernels/fast/arithmetic.h"
#include "core/kernels/products.h"

namespace lowerdeck::kernels::fast {

// A stack of matrices.
struct MatrixOperand : CodedShape {
  bool isAdjoint = false;  // Its last two axes are swapped.
};

// [..., rows, depth] times [..., depth, columns], whose leading axes broadcast to those of
// `output`. Empty unless they are int8. `product` has no bias, and one multiplier throughout.
Kernel matrixProducts(const MatrixOperand& left, const MatrixOperand& right,
                      const IntegerProduct& product, const Shape& output);

}  // namespace lowerdeck::kernels::fast
