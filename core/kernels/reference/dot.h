#pragma once

#include <algorithm>
#include <cstdint>

namespace lowerdeck::kernels::reference {

// Adds in index order, which is what a float result depends on.
inline float dot(const float* inputs, const float* weights, int64_t count, bool /*wide*/) {
  float sum = 0;
  for (int64_t i = 0; i < count; ++i) sum += inputs[i] * weights[i];
  return sum;
}

inline int32_t dotIn32Bits(const int16_t* inputs, const int16_t* weights, int64_t count) {
  int32_t sum = 0;
  for (int64_t i = 0; i < count; ++i) sum += inputs[i] * weights[i];
  return sum;
}

// Exact. Unless they are `wide`, the weights are within ±255, so that 256 products fit 32 bits,
// which are much faster than 64.
inline int64_t dot(const int16_t* inputs, const int16_t* weights, int64_t count, bool wide) {
  const int64_t run = wide ? 1 : 256;
  if (count <= run) return dotIn32Bits(inputs, weights, count);
  int64_t sum = 0;
  for (int64_t first = 0; first < count; first += run) {
    sum += dotIn32Bits(inputs + first, weights + first, std::min(run, count - first));
  }
  return sum;
}

}  // namespace lowerdeck::kernels::reference
