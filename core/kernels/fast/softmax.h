#pragma once

#include "core/kernels/coding.h"
#include "core/kernels/fast/kernel.h"

namespace lowerdeck::kernels::fast {

// The reference's rows, with their exponentials worked out once and without the copies.
Kernel softmax(Coding input, float beta, Rounding rounding, ElementType output, int64_t classes,
               int64_t count);

}  // namespace lowerdeck::kernels::fast
