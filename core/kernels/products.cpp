#include "core/kernels/products.h"

namespace lowerdeck::kernels {

void IntegerProduct::finish(std::span<const int32_t> sums, int8_t* output) const {
  // A copy, because a write through int8_t* might change any member as far as the compiler knows.
  const IntegerProduct self = *this;
  for (size_t c = 0; c < sums.size(); ++c) {
    const int64_t total = int64_t{sums[c]} + (self.bias.empty() ? 0 : self.bias[c]);
    output[c] = self.stage.encode(static_cast<int32_t>(total), self.multipliers[c]);
  }
}

void FloatProduct::finish(std::span<const float> sums, float* output) const {
  for (size_t c = 0; c < sums.size(); ++c) {
    output[c] = std::clamp(sums[c] + (bias.empty() ? 0 : bias[c]), bounds.low, bounds.high);
  }
}

Multiplier channelMultiplier(float inputScale, float weightScale, float outputScale) {
  return toMultiplier(double{inputScale} * weightScale / outputScale);
}

Multiplier matrixMultiplier(float inputScale, float weightScale, float outputScale) {
  return toMultiplier(double{inputScale * weightScale} / outputScale);
}

}  // namespace lowerdeck::kernels
