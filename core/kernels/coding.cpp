#include "core/kernels/coding.h"

#include <cmath>

namespace lowerdeck::kernels {

CodeRange codeRangeOf(Bounds bounds, Coding coding) {
  const auto codeOf = [&](float real) {
    const float steps = std::clamp(std::round(real / coding.scale), -256.0F, 256.0F);
    return CodeRange{}.clamp(coding.zeroPoint + static_cast<int64_t>(steps));
  };
  return {codeOf(bounds.low), codeOf(bounds.high)};
}

std::vector<int16_t> centered(Codes codes, int32_t zeroPoint) {
  std::vector<int16_t> result(codes.size());
  std::ranges::transform(codes, result.begin(),
                         [=](int8_t code) { return static_cast<int16_t>(code - zeroPoint); });
  return result;
}

}  // namespace lowerdeck::kernels
