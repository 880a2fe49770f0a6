#include "core/kernels/coding.h"

#include <cmath>

namespace lowerdeck::kernels {

CodeRange codeRangeOf(ElementType type) {
  const IntegerRange range = rangeOf(type);
  return {static_cast<int32_t>(range.min), static_cast<int32_t>(range.max)};
}

CodeRange codeRangeOf(Bounds bounds, Coding coding) {
  const auto codeOf = [&](float real) {
    const float steps = std::clamp(std::round(real / coding.scale), -0x1p33F, 0x1p33F);
    return codeRangeOf(coding.type).clamp(coding.zeroPoint + static_cast<int64_t>(steps));
  };
  return {codeOf(bounds.low), codeOf(bounds.high)};
}

}  // namespace lowerdeck::kernels
