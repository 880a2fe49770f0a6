#include "core/kernels/multiplier.h"

#include <cmath>
#include <limits>

namespace lowerdeck::kernels {

Multiplier toMultiplier(double factor) {
  constexpr Multiplier kLargest{std::numeric_limits<int32_t>::max(), 30};
  if (!std::isfinite(factor)) return kLargest;
  int shift = 0;
  int64_t value = std::llround(std::ldexp(std::frexp(factor, &shift), 31));
  if (value == int64_t{1} << 31) {
    value /= 2;
    ++shift;
  }
  if (shift < -31) return {};
  if (shift > kLargest.shift) return kLargest;
  return {static_cast<int32_t>(value), shift};
}

}  // namespace lowerdeck::kernels
