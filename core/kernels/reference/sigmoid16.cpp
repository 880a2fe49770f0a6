#include "core/kernels/reference/sigmoid16.h"

#include <array>
#include <cmath>

namespace lowerdeck::kernels::reference {
namespace {

using Knots = std::array<int64_t, 256>;

// 65536 logistic(i / 24), raised by half of what interpolation loses midway to the next knot.
Knots logisticKnots() {
  const auto curve = [](double i) { return 65536 / (1 + std::exp(-i / 24)); };
  Knots knots{};
  for (int i = 0; i < 255; ++i) {
    const double sag = curve(i + 0.5) - (curve(i) + curve(i + 1)) / 2;
    knots[i] = std::llround(curve(i) + sag / 2);
  }
  knots.back() = 65535;
  return knots;
}

// The curve at position / 2^bits, with 16 + bits fractional bits. Past the table it is `ceiling`.
int64_t betweenKnots(int64_t position, int bits, int64_t ceiling) {
  static const Knots knots = logisticKnots();
  const int64_t index = position >> bits;
  if (index >= 255) return ceiling << bits;
  return (knots[index] << bits) + (position - (index << bits)) * (knots[index + 1] - knots[index]);
}

// The device takes a scale that is nearly 2^-12, or up to 2^lastExactPower, to be exactly that.
SigmoidScaling sigmoidScalingOf(float scale, int lastExactPower) {
  const float power = std::log(scale) * (1 / std::log(2.0F));
  const int whole = static_cast<int>(std::lround(power));
  if (std::abs(power - static_cast<float>(whole)) < 1e-3F && whole >= -12 &&
      whole <= lastExactPower) {
    return {int64_t{3} << (whole + 12), 0};
  }
  double factor = std::min(double{scale} * 3 * 4096, 0x1p31);
  int shift = 0;
  for (; factor <= 32767 / 2.0 && shift <= 30; ++shift) factor *= 2;
  return {static_cast<int64_t>(factor), shift};
}

int64_t tablePosition(int32_t code, SigmoidScaling scaling) {
  const int64_t product = code * scaling.factor;
  return scaling.shift == 0 ? product : shiftRoundedUp(product, scaling.shift);
}

}  // namespace

Logistic16::Logistic16(float inputScale) : scaling_(sigmoidScalingOf(inputScale, -12)) {}

int32_t Logistic16::operator()(int32_t code) const {
  const int64_t x = tablePosition(code, scaling_);
  const auto upper = static_cast<int32_t>(shiftRoundedUp(betweenKnots(std::abs(x), 9, 65534), 10));
  return x >= 0 ? upper : 32768 - upper;
}

Tanh16::Tanh16(float inputScale) : scaling_(sigmoidScalingOf(inputScale, -11)) {}

int32_t Tanh16::operator()(int32_t code) const {
  const int64_t x = tablePosition(code, scaling_);
  const auto upper =
      static_cast<int32_t>(shiftRoundedUp(betweenKnots(std::abs(x), 8, 65535), 8) - 32768);
  return x >= 0 ? upper : -upper;
}

}  // namespace lowerdeck::kernels::reference
