#include "core/kernels/products.h"

namespace lowerdeck::kernels {

void IntegerProduct::finish(int64_t first, std::span<const int64_t> sums, MutableCodes output,
                            ProductObserver* observer) const {
  const bool wide = accumulatorBits == 64;
  const OutputStage last = stage;  // A copy, which a write to the output cannot change.
  for (int64_t c = 0; c < std::ssize(sums); ++c) {
    const int64_t offset = bias.empty() ? 0 : bias[c];
    const auto total = static_cast<int64_t>(static_cast<uint64_t>(sums[c]) + offset);
    const auto wrapped = static_cast<int32_t>(total);
    const Multiplier multiplier = multipliers[c];
    const int32_t steps =
        wide ? rescaleWide(total, multiplier) : rescale(wrapped, multiplier, last.rounding);
    output[first + c] = last.range.clamp(int64_t{last.coding.zeroPoint} + steps);

    if (!observer || observer->outputIndex != first + c) continue;
    observer->sum = sums[c];
    observer->bias = offset;
    observer->accumulator = wide ? total : wrapped;
    observer->multiplier = {wide ? upperHalfOf(multiplier) << 16 : multiplier.value,
                            multiplier.shift};
    if (!wide && last.rounding == Rounding::Double) {
      observer->multiplied = multiplyHigh(wrapped, multiplier);
    }
    observer->rescaled = steps;
    observer->code = output[first + c];
  }
}

Multiplier channelMultiplier(float inputScale, float weightScale, float outputScale) {
  return toMultiplier(double{inputScale} * weightScale / outputScale);
}

}  // namespace lowerdeck::kernels
