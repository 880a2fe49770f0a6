#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "core/kernels/multiplier.h"

namespace lowerdeck::kernels {

using Codes = std::span<const int8_t>;
using MutableCodes = std::span<int8_t>;

// real = scale * (code - zeroPoint)
struct Coding {
  float scale = 1;
  int32_t zeroPoint = 0;
};

// The real numbers that a fused activation lets through.
struct Bounds {
  float low = -std::numeric_limits<float>::infinity();
  float high = std::numeric_limits<float>::infinity();
};

// The codes that a kernel may give.
struct CodeRange {
  int32_t low = std::numeric_limits<int8_t>::min();
  int32_t high = std::numeric_limits<int8_t>::max();

  int8_t clamp(int64_t code) const {
    return static_cast<int8_t>(std::min<int64_t>(std::max<int64_t>(code, low), high));
  }
};
CodeRange codeRangeOf(Bounds bounds, Coding coding);

// The last stage of most kernels: from a 32-bit result to the output's code.
struct OutputStage {
  OutputStage(Coding output, Rounding mode, Bounds bounds = {})
      : coding(output), range(codeRangeOf(bounds, output)), rounding(mode) {}

  int8_t encode(int32_t result, Multiplier multiplier) const {
    return range.clamp(int64_t{coding.zeroPoint} + rescale(result, multiplier, rounding));
  }

  Coding coding;
  CodeRange range;
  Rounding rounding;
};

// Each code minus the zero point.
std::vector<int16_t> centered(Codes codes, int32_t zeroPoint);

}  // namespace lowerdeck::kernels
