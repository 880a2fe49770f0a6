#include "core/samples/pictures/resize.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace lowerdeck {
namespace {

// The part [from, to) of an axis of `size` pixels becomes `count` pixels.
struct AxisMapping {
  int64_t size = 0;
  float from = 0;
  float to = 0;
  int64_t count = 0;

  double step() const { return static_cast<double>(to - from) / static_cast<double>(count); }
  bool changesNothing() const { return count == size && from == 0; }
};

// The centred part of this length.
AxisMapping mapMiddle(int64_t size, double length, int64_t count) {
  const double margin = std::max(0.0, (static_cast<double>(size) - length) / 2);
  return {size, static_cast<float>(margin), static_cast<float>(static_cast<double>(size) - margin),
          count};
}

AxisMapping mapWhole(int64_t size, int64_t count) {
  return mapMiddle(size, static_cast<double>(size), count);
}

// Weights are fixed point of Pillow's precision, so that sums near a half round the same way.
constexpr int kWeightBits = 22;
constexpr int32_t kWholeWeight = 1 << kWeightBits;

// One output pixel is the weighted sum of the source pixels from `first` on.
struct Taps {
  int64_t first = 0;
  std::vector<int32_t> weights;
};

double triangleWeight(double x) { return std::max(0.0, 1 - x); }

// Keys' cubic with a = -0.5.
double cubicWeight(double x) {
  if (x < 1) return (1.5 * x - 2.5) * x * x + 1;
  return x < 2 ? ((-0.5 * x + 2.5) * x - 4) * x + 2 : 0;
}

std::vector<Taps> nearestTaps(const AxisMapping& axis) {
  std::vector<Taps> all(axis.count);
  // A running sum, not a product: a centre that lies on a pixel's edge falls the way Pillow's does.
  double centre = axis.from + axis.step() / 2;
  for (Taps& taps : all) {
    taps = {std::min(static_cast<int64_t>(centre), axis.size - 1), {kWholeWeight}};
    centre += axis.step();
  }
  return all;
}

std::vector<Taps> filterTaps(const AxisMapping& axis, double radius, double (*weightAt)(double)) {
  const double widening = std::max(1.0, axis.step());
  std::vector<Taps> all(axis.count);
  for (int64_t index = 0; index < axis.count; ++index) {
    const double centre = axis.from + (static_cast<double>(index) + 0.5) * axis.step();
    Taps& taps = all[index];
    taps.first = std::max<int64_t>(0, std::lround(centre - radius * widening));
    const int64_t end = std::min<int64_t>(axis.size, std::lround(centre + radius * widening));
    std::vector<double> weights;
    for (int64_t pixel = taps.first; pixel < end; ++pixel) {
      const double distance = std::abs(static_cast<double>(pixel) + 0.5 - centre);
      weights.push_back(weightAt(distance / widening));
    }
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    for (const double weight : weights) {
      taps.weights.push_back(static_cast<int32_t>(std::lround(weight / total * kWholeWeight)));
    }
  }
  return all;
}

std::vector<Taps> tapsFor(const AxisMapping& axis, Interpolation interpolation) {
  if (interpolation == Interpolation::Nearest) return nearestTaps(axis);
  if (interpolation == Interpolation::Bicubic) return filterTaps(axis, 2, cubicWeight);
  return filterTaps(axis, 1, triangleWeight);
}

// Resamples the middle axis of pixels laid out as [outer, axis.size, inner].
std::vector<uint16_t> resampleAxis(const std::vector<uint16_t>& pixels, const AxisMapping& axis,
                                   int64_t inner, Interpolation interpolation, int64_t white) {
  if (axis.changesNothing()) return pixels;
  const std::vector<Taps> all = tapsFor(axis, interpolation);
  const int64_t outer = std::ssize(pixels) / (axis.size * inner);
  std::vector<uint16_t> result(outer * axis.count * inner);
  uint16_t* out = result.data();
  for (int64_t line = 0; line < outer; ++line) {
    for (const Taps& taps : all) {
      const uint16_t* first = &pixels[(line * axis.size + taps.first) * inner];
      for (int64_t i = 0; i < inner; ++i) {
        int64_t sum = kWholeWeight / 2;
        for (int64_t tap = 0; tap < std::ssize(taps.weights); ++tap) {
          sum += int64_t{taps.weights[tap]} * first[tap * inner + i];
        }
        *out++ = static_cast<uint16_t>(std::clamp<int64_t>(sum >> kWeightBits, 0, white));
      }
    }
  }
  return result;
}

// Two neighbours, with weights in 2048ths.
struct LinearTap {
  std::array<int64_t, 2> pixels;
  std::array<int64_t, 2> weights;
};

LinearTap linearTapAt(const AxisMapping& axis, int64_t index) {
  const auto place =
      static_cast<float>(axis.from + (static_cast<double>(index) + 0.5) * axis.step() - 0.5);
  const auto first = static_cast<int64_t>(std::floor(place));
  const float fraction = place - std::floor(place);
  return {{std::clamp<int64_t>(first, 0, axis.size - 1), std::min(first + 1, axis.size - 1)},
          {std::lrint((1 - fraction) * 2048), std::lrint(fraction * 2048)}};
}

// The shifts round as OpenCV's fixed point does.
Picture resampleAsOpenCv(const Picture& picture, const AxisMapping& x, const AxisMapping& y) {
  Picture result{x.count, y.count, picture.channels, {}, picture.white};
  for (int64_t at = 0; at < y.count * x.count; ++at) {
    const LinearTap down = linearTapAt(y, at / x.count);
    const LinearTap across = linearTapAt(x, at % x.count);
    for (int64_t channel = 0; channel < picture.channels; ++channel) {
      int64_t sum = 2;
      for (const size_t row : {0, 1}) {
        const uint16_t* line = &picture.pixels[down.pixels[row] * x.size * picture.channels];
        const int64_t mixed =
            across.weights[0] * line[across.pixels[0] * picture.channels + channel] +
            across.weights[1] * line[across.pixels[1] * picture.channels + channel];
        sum += (down.weights[row] * (mixed >> 4)) >> 16;
      }
      result.pixels.push_back(static_cast<uint16_t>(sum >> 2));
    }
  }
  return result;
}

Picture resample(const Picture& picture, const AxisMapping& x, const AxisMapping& y,
                 Interpolation interpolation) {
  if (interpolation == Interpolation::OpenCv) return resampleAsOpenCv(picture, x, y);
  const std::vector<uint16_t> rows =
      resampleAxis(picture.pixels, x, picture.channels, interpolation, picture.white);
  return {x.count, y.count, picture.channels,
          resampleAxis(rows, y, x.count * picture.channels, interpolation, picture.white),
          picture.white};
}

int64_t roundToEven(double number) { return std::llrint(number); }

// Negative if the length is cut down to the room.
int64_t marginOf(int64_t length, int64_t room) {
  return roundToEven(static_cast<double>(room - length) / 2);
}

Picture centredOn(const Picture& picture, int64_t width, int64_t height, int padValue) {
  const int64_t channels = picture.channels;
  Picture padded{width, height, channels, {}, picture.white};
  padded.pixels.assign(width * height * channels,
                       static_cast<uint16_t>(padValue * (picture.white / 255)));
  const int64_t left = marginOf(picture.width, width);
  const int64_t top = marginOf(picture.height, height);
  const int64_t first = std::max<int64_t>(left, 0);
  for (int64_t y = std::max<int64_t>(top, 0); y < std::min(height, top + picture.height); ++y) {
    std::copy_n(&picture.pixels[((y - top) * picture.width + first - left) * channels],
                std::min(picture.width, width) * channels,
                &padded.pixels[(y * width + first) * channels]);
  }
  return padded;
}

// length * to / from
double scaledLength(int64_t length, int64_t to, int64_t from) {
  return static_cast<double>(length) / static_cast<double>(from) * static_cast<double>(to);
}

// Across and down.
std::array<AxisMapping, 2> mappingsOf(const Picture& picture, int64_t width, int64_t height,
                                      const Preprocessing& preprocessing) {
  AxisMapping x = mapWhole(picture.width, width);
  AxisMapping y = mapWhole(picture.height, height);
  if (preprocessing.resize == Resize::Crop && preprocessing.shorterSide > 0) {
    for (AxisMapping* axis : {&x, &y})
      axis->count = preprocessing.shorterSide * axis->size / std::min(x.size, y.size);
  } else if (preprocessing.resize == Resize::Crop) {
    x = mapMiddle(picture.width, scaledLength(width, picture.height, height), width);
    y = mapMiddle(picture.height, scaledLength(height, picture.width, width), height);
  } else if (preprocessing.resize == Resize::Letterbox) {
    x.count = std::clamp<int64_t>(roundToEven(scaledLength(picture.width, height, picture.height)),
                                  1, width);
    y.count = std::clamp<int64_t>(roundToEven(scaledLength(picture.height, width, picture.width)),
                                  1, height);
  }
  return {x, y};
}

}  // namespace

Picture resizePicture(const Picture& picture, int64_t width, int64_t height,
                      const Preprocessing& preprocessing) {
  const auto [x, y] = mappingsOf(picture, width, height, preprocessing);
  return centredOn(resample(picture, x, y, preprocessing.interpolation), width, height,
                   preprocessing.padValue);
}

std::array<float, 4> resizeBox(const std::array<float, 4>& box, const Picture& picture,
                               int64_t width, int64_t height, const Preprocessing& preprocessing) {
  const std::array axes = mappingsOf(picture, width, height, preprocessing);
  std::array<float, 4> moved{};
  for (size_t i = 0; i < box.size(); ++i) {
    const AxisMapping& axis = axes[i % 2];
    moved[i] = static_cast<float>((box[i] - axis.from) / axis.step()) +
               static_cast<float>(marginOf(axis.count, i % 2 == 0 ? width : height));
  }
  return moved;
}

}  // namespace lowerdeck
