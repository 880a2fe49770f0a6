#pragma once

#include <algorithm>
#include <cstdint>

#include "core/kernels/rounding.h"

namespace lowerdeck::kernels {

// A real factor as the device holds it: value * 2^(shift - 31), with value 0 or in [2^30, 2^31).
struct Multiplier {
  int32_t value = 0;
  int shift = 0;

  bool operator==(const Multiplier&) const = default;
};

// `factor` is not negative. Below 2^-32 it becomes 0, and from 2^30 it saturates.
Multiplier toMultiplier(double factor);

// x / 2^bits, with ties away from zero.
inline int64_t shiftRounded(int64_t x, int bits) {
  if (bits == 0) return x;
  return (x + (int64_t{1} << (bits - 1)) - (x < 0 ? 1 : 0)) >> bits;
}

// x / 2^bits, with ties upward. `bits` is positive.
inline int64_t shiftRoundedUp(int64_t x, int bits) {
  return (x + (int64_t{1} << (bits - 1))) >> bits;
}

// x times the multiplier. What overflows 32 bits wraps, as it does on the device.
inline int32_t rescale(int32_t x, Multiplier multiplier, Rounding rounding) {
  if (rounding == Rounding::Single) {
    const int64_t product = int64_t{x} * multiplier.value;
    return static_cast<int32_t>(shiftRoundedUp(product, 31 - multiplier.shift));
  }
  const int32_t raised = x << std::max(multiplier.shift, 0);
  const int64_t high = shiftRoundedUp(int64_t{raised} * multiplier.value, 31);
  return static_cast<int32_t>(shiftRounded(high, std::max(-multiplier.shift, 0)));
}

}  // namespace lowerdeck::kernels
