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

// The first of two roundings: x times the multiplier, but for its right shift.
inline int64_t multiplyHigh(int32_t x, Multiplier multiplier) {
  const int32_t raised = x << std::max(multiplier.shift, 0);
  return shiftRoundedUp(int64_t{raised} * multiplier.value, 31);
}

// x times the multiplier. What overflows 32 bits wraps, as it does on the device.
inline int32_t rescale(int32_t x, Multiplier multiplier, Rounding rounding) {
  if (rounding == Rounding::Single) {
    const int64_t product = int64_t{x} * multiplier.value;
    return static_cast<int32_t>(shiftRoundedUp(product, 31 - multiplier.shift));
  }
  return static_cast<int32_t>(
      shiftRounded(multiplyHigh(x, multiplier), std::max(-multiplier.shift, 0)));
}

// The multiplier's value, rounded to its upper 16 bits.
inline int32_t upperHalfOf(Multiplier multiplier) {
  return static_cast<int32_t>(std::min<int64_t>(shiftRoundedUp(multiplier.value, 16), 32767));
}

inline constexpr int kLargestWideShift = 14;

// For a 64-bit accumulator, which every build rounds once. The shift is at most kLargestWideShift.
inline int32_t rescaleWide(int64_t x, Multiplier multiplier) {
  const int bits = 15 - multiplier.shift;
  const uint64_t wrapping =
      static_cast<uint64_t>(x) * upperHalfOf(multiplier) + (uint64_t{1} << (bits - 1));
  return static_cast<int32_t>(static_cast<int64_t>(wrapping) >> bits);
}

}  // namespace lowerdeck::kernels
