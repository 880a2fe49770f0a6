#pragma once

#include <cstdint>

namespace lowerdeck::kernels::reference {

// Adds in index order, which is what a float result depends on.
template <class Sum, class Input, class Weight>
Sum dot(const Input* inputs, const Weight* weights, int64_t count) {
  Sum sum = 0;
  for (int64_t i = 0; i < count; ++i) sum += inputs[i] * static_cast<Input>(weights[i]);
  return sum;
}

}  // namespace lowerdeck::kernels::reference
