#pragma once

#include "core/kernels/fast/element_loops.h"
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

// On float32. Each step is rounded once, so the result is the same in every runtime.
Kernel binary(FloatOperation operation, const Shape& a, const Shape& b, Bounds bounds,
              const Shape& output);
Kernel reciprocalRoot(int64_t count);
Kernel clamp(Bounds bounds, int64_t count);

}  // namespace lowerdeck::kernels::fast
