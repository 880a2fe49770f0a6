#include "core/kernels/reference/hybrid.h"

#include <cmath>

namespace lowerdeck::kernels::reference {
namespace {

DynamicCoding dynamicCodingOf(Floats values, bool asymmetric) {
  Bounds range{0, 0};
  for (const float value : values) {
    range = {std::min(range.low, value), std::max(range.high, value)};
  }
  return reference::dynamicCodingOf(range, asymmetric);
}

}  // namespace

DynamicCoding dynamicCodingOf(Bounds range, bool asymmetric) {
  const auto [low, high] = range;
  if (low == high) return {};
  if (!asymmetric) {
    const float largest = std::max(-low, high);
    return {largest / 127, 127 / largest, -127, 127};
  }
  const double exact = (double{high} - low) / 255;
  // The zero point is worked out from the end that is nearer to zero.
  const double zeroPoint =
      128 - low / exact < 127 + high / exact ? -128 - low / exact : 127 - high / exact;
  const auto whole = static_cast<float>(std::round(std::clamp(zeroPoint, -128.0, 127.0)));
  const auto scale = static_cast<float>(exact);
  return {scale, 1 / scale, -128 - whole, 127 - whole};
}

void convolveHybrid(const Convolution& convolution, Floats input, Centered filters,
                    const HybridProduct& product, std::span<float> output) {
  const int64_t images = convolution.geometry.input.batch;
  const int64_t inputSize = std::ssize(input) / images;
  const int64_t outputSize = std::ssize(output) / images;
  std::vector<int16_t> codes(input.size());
  std::vector<float> scales(images);
  for (int64_t n = 0; n < images; ++n) {
    const Floats image = input.subspan(n * inputSize, inputSize);
    const DynamicCoding coding = dynamicCodingOf(image, product.asymmetric);
    scales[n] = coding.scale;
    std::ranges::transform(image, &codes[n * inputSize], [&](float value) {
      const float steps =
          std::clamp(std::round(value * coding.stepsPerUnit), coding.lowest, coding.highest);
      return static_cast<int16_t>(std::isfinite(steps) ? steps : 0);
    });
  }

  sumProducts(convolution, codes, filters, [&](int64_t first, std::span<const int64_t> sums) {
    const float inputScale = scales[first / outputSize];
    for (size_t c = 0; c < sums.size(); ++c) {
      const auto sum = static_cast<float>(sums[c]);
      const float weightScale = product.weightScales[c];
      output[first + c] = product.floats.finish(
          product.scalesInTurn ? sum * weightScale * inputScale : sum * (weightScale * inputScale),
          c);
    }
  });
}

std::vector<float> roundedRows(Floats input, int64_t width) {
  std::vector<float> rounded(input.size());
  for (int64_t first = 0; first < std::ssize(input); first += width) {
    const Floats row = input.subspan(first, width);
    const DynamicCoding coding = dynamicCodingOf(row, /*asymmetric=*/true);
    std::ranges::transform(row, &rounded[first], [&](float value) {
      return coding.scale *
             std::clamp(std::round(value * coding.stepsPerUnit), coding.lowest, coding.highest);
    });
  }
  return rounded;
}

}  // namespace lowerdeck::kernels::reference
