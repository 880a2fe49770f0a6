#pragma once

#include <cstdint>
#include <limits>
#include <span>

#include "core/tensor/statistics.h"

// The loops that touch every activation of every sample, on the widest vectors that the processor
// has. Each takes whole blocks and leaves the last few values to its caller.
namespace lowerdeck::simd {

inline constexpr size_t kBlockSize = 16;

template <class T>
std::span<T> wholeBlocksOf(std::span<T> values) {
  return values.first(values.size() - values.size() % kBlockSize);
}

// real = scale * (code - zeroPoint). `low` and `high` bound what the function names.
struct Mapping {
  float scale = 1;
  int32_t zeroPoint = 0;
  float low = -std::numeric_limits<float>::infinity();
  float high = std::numeric_limits<float>::infinity();
};

// As quantize(). The bounds are those of value / scale.
void quantizeBlocks(std::span<const float> values, const Mapping& mapping, int8_t* codes);
void quantizeBlocks(std::span<const float> values, const Mapping& mapping, int16_t* codes);

// As difference(), unless a value is not finite: then neither is the noise. The bounds are those of
// the reference.
Difference differenceOfBlocks(std::span<const float> reference, const Mapping& mapping,
                              const float* actual);
Difference differenceOfBlocks(std::span<const float> reference, const Mapping& mapping,
                              const int8_t* actual);
Difference differenceOfBlocks(std::span<const float> reference, const Mapping& mapping,
                              const int16_t* actual);

// Widens mins[c] and maxes[c] to hold column c of the values, whose rows are as long as those two.
// The last row may be shorter. Returns whether every value was finite.
bool widenByBlocks(std::span<const float> values, std::span<float> mins, std::span<float> maxes);

// Adds 1 to counts[floor(value / 2^exponent) - firstBin] for each value, and returns how many of
// them were 0.
int64_t countBlocks(std::span<const float> values, int exponent, int64_t firstBin,
                    std::span<int64_t> counts);

}  // namespace lowerdeck::simd
