#pragma once

#include "core/kernels/fast/kernel.h"
#include "core/tensor/element_type.h"

namespace lowerdeck::kernels::fast {

// Where the first of the largest codes is in each row, as int32 or int64. Empty unless a code and
// its place fit 32 bits together.
Kernel argMax(ElementType codes, int64_t rows, int64_t classes, ElementType indices);

}  // namespace lowerdeck::kernels::fast
