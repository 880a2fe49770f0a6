#include "core/kernels/reference/convolution.h"

#include "core/kernels/reference/dot.h"

namespace lowerdeck::kernels::reference {
namespace {

// In these templates an input of 0 stands for the real number 0, so codes arrive centered.

template <class Sum, class Input, class Weight, class Product, class Output>
void convolveGroups(const Geometry& geometry, std::span<const Input> input,
                    std::span<const Weight> filters, const Product& product, Output* output) {
  const int64_t channels = geometry.output.channels;
  const int64_t filterSize = std::ssize(filters) / channels;
  const int64_t depth = filterSize / geometry.taps();
  const int64_t groups = geometry.input.channels / depth;
  const int64_t perGroup = channels / groups;
  std::vector<Input> patch(filterSize);  // What one filter sees, laid out as the filter is.
  std::vector<Sum> sums(channels);

  forEachPixel(geometry.output, [&](int64_t n, int64_t y, int64_t x) {
    for (int64_t group = 0; group < groups; ++group) {
      std::ranges::fill(patch, 0);
      forEachTap(geometry, geometry.input, n, y, x, [&](int64_t tap, int64_t pixel) {
        std::copy_n(&input[pixel + group * depth], depth, &patch[tap * depth]);
      });
      for (int64_t c = group * perGroup; c < (group + 1) * perGroup; ++c) {
        sums[c] = dot<Sum>(patch.data(), &filters[c * filterSize], filterSize);
      }
    }
    product.finish(sums, output + geometry.output.offsetOf(n, y, x));
  });
}

template <class Input>
std::vector<Input> repeatEach(std::span<const Input> values, int64_t times) {
  std::vector<Input> repeated;
  repeated.reserve(values.size() * times);
  for (const Input value : values) repeated.insert(repeated.end(), times, value);
  return repeated;
}

template <class Sum, class Input, class Weight, class Product, class Output>
void convolveChannels(Geometry geometry, std::span<const Input> input,
                      std::span<const Weight> filters, const Product& product, Output* output) {
  const int64_t channels = geometry.output.channels;
  std::vector<Input> repeated;
  if (geometry.input.channels != channels) {
    repeated = repeatEach(input, channels / geometry.input.channels);
    input = repeated;
    geometry.input.channels = channels;
  }
  std::vector<Sum> sums(channels);

  forEachPixel(geometry.output, [&](int64_t n, int64_t y, int64_t x) {
    std::ranges::fill(sums, 0);
    forEachTap(geometry, geometry.input, n, y, x, [&](int64_t tap, int64_t pixel) {
      const Input* values = &input[pixel];
      const Weight* weights = &filters[tap * channels];
      for (int64_t c = 0; c < channels; ++c) sums[c] += values[c] * static_cast<Input>(weights[c]);
    });
    product.finish(sums, output + geometry.output.offsetOf(n, y, x));
  });
}

}  // namespace

void convolve(const Geometry& geometry, Codes input, Codes filters, const IntegerProduct& product,
              MutableCodes output) {
  convolveGroups<int32_t, int16_t>(geometry, centered(input, product.inputZeroPoint), filters,
                                   product, output.data());
}

void convolve(const Geometry& geometry, Floats input, Floats filters, const FloatProduct& product,
              std::span<float> output) {
  convolveGroups<float>(geometry, input, filters, product, output.data());
}

void convolveDepthwise(const Geometry& geometry, Codes input, Codes filters,
                       const IntegerProduct& product, MutableCodes output) {
  convolveChannels<int32_t, int16_t>(geometry, centered(input, product.inputZeroPoint), filters,
                                     product, output.data());
}

void convolveDepthwise(const Geometry& geometry, Floats input, Floats filters,
                       const FloatProduct& product, std::span<float> output) {
  convolveChannels<float>(geometry, input, filters, product, output.data());
}

void convolveTransposed(const Geometry& geometry, Codes input, Codes filters,
                        const IntegerProduct& product, MutableCodes output) {
  const std::vector<int16_t> values = centered(input, product.inputZeroPoint);
  const int64_t depth = geometry.input.channels;
  const int64_t channels = geometry.output.channels;
  std::vector<int32_t> sums(output.size());

  forEachPixel(geometry.input, [&](int64_t n, int64_t y, int64_t x) {
    const int16_t* source = &values[geometry.input.offsetOf(n, y, x)];
    forEachTap(geometry, geometry.output, n, y, x, [&](int64_t tap, int64_t pixel) {
      for (int64_t c = 0; c < channels; ++c) {
        sums[pixel + c] +=
            dot<int32_t>(source, &filters[(c * geometry.taps() + tap) * depth], depth);
      }
    });
  });
  for (size_t pixel = 0; pixel < sums.size(); pixel += channels) {
    product.finish(std::span(sums).subspan(pixel, channels), &output[pixel]);
  }
}

}  // namespace lowerdeck::kernels::reference
