#include "core/quant/scales.h"

#include <algorithm>
#include <cmath>

namespace lowerdeck {
namespace {

// Any scale codes a tensor of zeros. This one leaves it room, should real inputs wake it up.
constexpr float kScaleOfZeros = 1.0F / 256;
// Keeps the product of two scales a normal float32.
constexpr double kFinestScale = 1e-15;

// Half of int32, so that the sum of the products has the other half.
constexpr double kLargestBiasCode = 0x1p30;
// The device rounds a smaller multiplier to zero.
constexpr double kSmallestMultiplier = 0x1p-31;
// A dead channel's bias is kept to this share of an output step.
constexpr double kDeadMultiplier = 0x1p-8;

float scaleFor(double span, double steps) {
  return span > 0 ? static_cast<float>(std::max(span / steps, kFinestScale)) : kScaleOfZeros;
}

}  // namespace

RealRange RealRange::joined(RealRange other) const {
  return {std::min(min, other.min), std::max(max, other.max)};
}

QuantParams asymmetricInt8(RealRange range) {
  const auto [min, max] = range.joined({0, 0});
  const float scale = scaleFor(double{max} - min, 255);
  return {{scale}, {std::llround(-double{min} / scale) - 128}};
}

QuantParams symmetricInt8(RealRange range) {
  return {{scaleFor(std::max(-range.min, range.max), kLargestWeightCode)}, {0}};
}

FilterScales filterScalesOf(std::span<const float> magnitudes, std::span<const float> bias,
                            int64_t axis, float inputScale, float outputScale) {
  FilterScales scales;
  scales.weights = {.zeroPoints = Ints(magnitudes.size()), .axis = axis};
  scales.bias = {.zeroPoints = Ints(magnitudes.size())};
  const double forMultiplierOne = double{outputScale} / inputScale;
  for (int64_t c = 0; c < std::ssize(magnitudes); ++c) {
    const bool isDead = magnitudes[c] == 0;
    const double own =
        isDead ? forMultiplierOne * kDeadMultiplier : magnitudes[c] / kLargestWeightCode;
    const double forBias = bias.empty() ? 0 : std::abs(bias[c]) / (inputScale * kLargestBiasCode);
    const double finest = std::max(forBias, forMultiplierOne * kSmallestMultiplier);
    if (isDead) {
      scales.dead.push_back(c);
    } else if (own < finest) {
      scales.widened.push_back(c);
    }
    scales.weights.scales.push_back(static_cast<float>(std::max(own, finest)));
    scales.bias.scales.push_back(inputScale * scales.weights.scales.back());
  }
  return scales;
}

}  // namespace lowerdeck
