#pragma once

#include <span>
#include <vector>

#include "core/kernels/coding.h"

namespace lowerdeck::kernels {

// What turns the sums of an integer convolution or matrix product into codes:
// code = stage.encode(bias[c] + sum of weight * (input - inputZeroPoint), multipliers[c]).
struct IntegerProduct {
  int32_t inputZeroPoint = 0;
  std::span<const int32_t> bias;            // One for each output channel, or none.
  std::span<const Multiplier> multipliers;  // One for each output channel.
  OutputStage stage;

  // The codes of one position, from its sums.
  void finish(std::span<const int32_t> sums, int8_t* output) const;
};

// The same for floats: clamp(sum + bias[c]).
struct FloatProduct {
  std::span<const float> bias;
  Bounds bounds;

  void finish(std::span<const float> sums, float* output) const;
};

// Both are input * weights / output. A convolution or a per-channel dense layer computes it in
// double precision; other matrix products round input * weights to float32 first.
Multiplier channelMultiplier(float inputScale, float weightScale, float outputScale);
Multiplier matrixMultiplier(float inputScale, float weightScale, float outputScale);

}  // namespace lowerdeck::kernels
