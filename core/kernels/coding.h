#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <span>

#include "core/kernels/multiplier.h"
#include "core/tensor/element_type.h"

namespace lowerdeck::kernels {

// Kernels take and give codes as int32, whatever type stores them, so one kernel serves every type.
using Codes = std::span<const int32_t>;
using MutableCodes = std::span<int32_t>;

// real = scale * (code - zeroPoint)
struct Coding {
  float scale = 1;
  int32_t zeroPoint = 0;
  ElementType type = ElementType::Int8;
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

  int32_t clamp(int64_t code) const {
    return static_cast<int32_t>(std::min<int64_t>(std::max<int64_t>(code, low), high));
  }
};
CodeRange codeRangeOf(ElementType type);
CodeRange codeRangeOf(Bounds bounds, Coding coding);

// The last stage of most kernels: from a 32-bit result to the output's code.
struct OutputStage {
  OutputStage(Coding output, Rounding mode, Bounds bounds = {})
      : coding(output), range(codeRangeOf(bounds, output)), rounding(mode) {}

  int32_t encode(int32_t result, Multiplier multiplier) const {
    return range.clamp(int64_t{coding.zeroPoint} + rescale(result, multiplier, rounding));
  }

  Coding coding;
  CodeRange range;
  Rounding rounding;
};

}  // namespace lowerdeck::kernels
