#pragma once

#include <span>
#include <vector>

#include "core/kernels/coding.h"
#include "core/kernels/product_observer.h"

namespace lowerdeck::kernels {

// What turns the sums of an integer convolution or matrix product into codes:
// code = stage.encode(bias[c] + sum, multipliers[c]).
struct IntegerProduct {
  std::vector<int64_t> bias;            // One for each output channel, or none.
  std::vector<Multiplier> multipliers;  // One for each output channel.
  OutputStage stage;
  int accumulatorBits = 32;  // Or 64.

  // Gives the codes of one position, which start at output[first].
  void finish(int64_t first, std::span<const int64_t> sums, MutableCodes output,
              ProductObserver* observer = nullptr) const;
};

// The same for floats: clamp(sum + bias[c]).
struct FloatProduct {
  std::span<const float> bias;
  Bounds bounds;

  float finish(float sum, size_t channel) const {
    return std::clamp(sum + (bias.empty() ? 0 : bias[channel]), bounds.low, bounds.high);
  }
};

// input * weights / output, in double precision.
Multiplier channelMultiplier(float inputScale, float weightScale, float outputScale);

}  // namespace lowerdeck::kernels
