#include "core/measure/views/spectrogram.h"

#include <algorithm>
#include <bit>
#include <numbers>
#include <unsupported/Eigen/FFT>

namespace lowerdeck {
namespace {

float decibelsOf(float magnitude) { return 20 * std::log10(magnitude + 1e-9F); }

}  // namespace

Tensor spectrogramOf(const std::vector<float>& numbers, const Shape& shape) {
  constexpr int64_t kColumns = 384;
  const int64_t size = std::ssize(numbers);
  // The few channels of a sound stand one after another.
  constexpr int64_t kMostChannels = 8;
  const auto first = std::ranges::find_if(shape, [](int64_t length) { return length > 1; });
  if (const int64_t rows = first == shape.end() ? 1 : *first; rows > kMostChannels && rows < size) {
    std::vector<float> levels(size);
    std::ranges::transform(numbers, levels.begin(),
                           [](float x) { return decibelsOf(std::abs(x)); });
    return Tensor::of({rows, size / rows}, levels);
  }
  const auto length =
      std::clamp<int64_t>(static_cast<int64_t>(std::bit_floor(numbers.size() / 4)), 8, 512);
  Tensor levels(ElementType::Float32, {length / 2, kColumns});
  Eigen::FFT<float> transform;
  std::vector<float> frame(length);
  std::vector<std::complex<float>> spectrum;
  for (int64_t column = 0; column < kColumns; ++column) {
    const int64_t start = column * std::max<int64_t>(size - length, 0) / (kColumns - 1);
    for (int64_t i = 0; i < std::min(length, size); ++i) {
      const double hann = std::pow(
          std::sin(std::numbers::pi * static_cast<double>(i) / static_cast<double>(length)), 2);
      frame[i] = static_cast<float>(hann) * numbers[start + i];
    }
    transform.fwd(spectrum, frame);
    for (int64_t bin = 0; bin < length / 2; ++bin)
      levels.mutableData<float>()[bin * kColumns + column] = decibelsOf(std::abs(spectrum[bin]));
  }
  return levels;
}

Picture pictureOfLevels(const Tensor& levels, float loudest) {
  constexpr float kDepthDb = 70;
  const int64_t rows = levels.shape()[0];
  const int64_t columns = levels.shape()[1];
  constexpr int64_t kLongestSide = 1024;
  const int64_t width = std::min(std::max(columns, rows), kLongestSide);
  Picture picture{width, std::clamp(rows, (width + 1) / 2, width), 1};
  for (int64_t y = picture.height; y-- > 0;) {
    for (int64_t x = 0; x < picture.width; ++x) {
      const float level =
          levels.data<float>()[y * rows / picture.height * columns + x * columns / picture.width];
      picture.pixels.push_back(static_cast<uint16_t>(
          255 * std::fmin(std::fmax(1 + (level - loudest) / kDepthDb, 0.0F), 1.0F)));
    }
  }
  return picture.asRgb8();
}

}  // namespace lowerdeck
