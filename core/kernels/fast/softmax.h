#pragma once

#include "core/kernels/coding.h"
#include "core/kernels/fast/kernel.h"

namespace lowerdeck::kernels::fast {

// As reference::softmax() or softmax16(), a row at a time.
Kernel softmax(Coding input, float beta, Rounding rounding, ElementType output, int64_t classes,
               int64_t count);

}  // namespace lowerdeck::kernels::fast
