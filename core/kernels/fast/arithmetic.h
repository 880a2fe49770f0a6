#pragma once

#include "core/kernels/fast/kernel.h"
#include "core/kernels/reference/arithmetic.h"
#include "core/tensor/shape.h"

namespace lowerdeck::kernels::fast {

struct CodedShape {
  Shape shape;
  Coding coding;
};

// The twin of a reference kernel, on operands that broadcast to `output`. There is one for add,
// subtract, multiply and prelu, where all three tensors have one type.
Kernel binary(reference::BinaryKernel plain, const CodedShape& a, const CodedShape& b,
              const OutputStage& stage, const Shape& output);

}  // namespace lowerdeck::kernels::fast
