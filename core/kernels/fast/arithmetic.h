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

enum class FloatOperation { Add, Subtract, Multiply };

// On float32. Each result is rounded once, so it is the same in every runtime.
Kernel binary(FloatOperation operation, const Shape& a, const Shape& b, Bounds bounds,
              const Shape& output);
Kernel clamp(Bounds bounds, int64_t count);

}  // namespace lowerdeck::kernels::fast
