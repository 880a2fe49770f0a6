#include "core/kernels/products.h"

namespace lowerdeck::kernels {

namespace {

// Compiled for each accumulator, with and without an observer, so that its loop is tight.
template <bool Wide, bool Observed>
void finishSums(const IntegerProduct& product, int64_t first, std::span<const int64_t> sums,
                MutableCodes output, ProductObserver* observer) {
  const OutputStage stage = product.stage;  // A copy, which a write to the output cannot change.
  for (int64_t c = 0; c < std::ssize(sums); ++c) {
    const int64_t bias = product.bias.empty() ? 0 : product.bias[c];
    const auto total = static_cast<int64_t>(static_cast<uint64_t>(sums[c]) + bias);
    const auto wrapped = static_cast<int32_t>(total);
    const Multiplier multiplier = product.multipliers[c];
    const int32_t steps =
        Wide ? rescaleWide(total, multiplier) : rescale(wrapped, multiplier, stage.rounding);
    output[first + c] = stage.range.clamp(int64_t{stage.coding.zeroPoint} + steps);

    if (!Observed || observer->outputIndex != first + c) continue;
    observer->sum = sums[c];
    observer->bias = bias;
    observer->accumulator = Wide ? total : wrapped;
    observer->multiplier = {Wide ? upperHalfOf(multiplier) << 16 : multiplier.value,
                            multiplier.shift};
    if (!Wide && stage.rounding == Rounding::Double) {
      observer->multiplied = multiplyHigh(wrapped, multiplier);
    }
    observer->rescaled = steps;
    observer->code = output[first + c];
  }
}

}  // namespace

void IntegerProduct::finish(int64_t first, std::span<const int64_t> sums, MutableCodes output,
                            ProductObserver* observer) const {
  const auto wide = observer ? finishSums<true, true> : finishSums<true, false>;
  const auto narrow = observer ? finishSums<false, true> : finishSums<false, false>;
  (accumulatorBits == 64 ? wide : narrow)(*this, first, sums, output, observer);
}

Multiplier channelMultiplier(float inputScale, float weightScale, float outputScale) {
  return toMultiplier(double{inputScale} * weightScale / outputScale);
}

}  // namespace lowerdeck::kernels
