#include "core/kernels/reference/convolution.h"

#include "core/kernels/reference/dot.h"

namespace lowerdeck::kernels::reference {
namespace {

template <class Factor, class Sum>
struct Summation {
  const Convolution& convolution;
  std::span<const Factor> input;
  std::span<const Factor> filters;
  const SumSink<Sum>& sink;
  ProductObserver* observer;
  const Geometry& geometry = convolution.geometry;

  void run() const {
    if (convolution.kind == FilterKind::Grouped) return grouped();
    if (convolution.kind == FilterKind::Depthwise) return depthwise();
    transposed();
  }

  // The observed channel, if it is among the `count` outputs from `first`, counted from there.
  std::optional<int64_t> observedAmong(int64_t first, int64_t count) const {
    if (!observer || !observer->watches(first, count)) return std::nullopt;
    return observer->outputIndex - first;
  }

  Sum timesFilters(const Factor* values, int64_t weightIndex, int64_t count) const {
    return dot(values, &filters[weightIndex], count, convolution.wideFilters);
  }

  void note(int64_t inputIndex, int64_t weightIndex, int64_t count) const {
    for (int64_t i = 0; i < count; ++i) {
      const Sum product = timesFilters(&input[inputIndex + i], weightIndex + i, 1);
      observer->terms.push_back({inputIndex + i, weightIndex + i, static_cast<int64_t>(product)});
    }
  }

  void grouped() const {
    const int64_t channels = geometry.output.channels;
    const int64_t filterSize = std::ssize(filters) / channels;
    const int64_t depth = filterSize / geometry.taps();
    const int64_t groups = geometry.input.channels / depth;
    const int64_t perGroup = channels / groups;
    std::vector<Factor> patch(filterSize);  // What one filter sees, laid out as the filter is.
    std::vector<Sum> sums(channels);

    forEachPixel(geometry.output, [&](int64_t n, int64_t y, int64_t x) {
      const int64_t first = geometry.output.offsetOf(n, y, x);
      for (int64_t group = 0; group < groups; ++group) {
        const int64_t start = group * perGroup;
        const std::optional<int64_t> observed = observedAmong(first + start, perGroup);
        std::ranges::fill(patch, 0);
        forEachTap(geometry, geometry.input, n, y, x, [&](int64_t tap, int64_t pixel) {
          const int64_t source = pixel + group * depth;
          std::copy_n(&input[source], depth, &patch[tap * depth]);
          if (observed) note(source, (start + *observed) * filterSize + tap * depth, depth);
        });
        for (int64_t c = start; c < start + perGroup; ++c) {
          sums[c] = timesFilters(patch.data(), c * filterSize, filterSize);
        }
      }
      sink(first, sums);
    });
  }

  void depthwise() const {
    const int64_t channels = geometry.output.channels;
    const int64_t copies = channels / geometry.input.channels;
    std::vector<Factor> repeated(channels);
    std::vector<Sum> sums(channels);

    forEachPixel(geometry.output, [&](int64_t n, int64_t y, int64_t x) {
      const int64_t first = geometry.output.offsetOf(n, y, x);
      const std::optional<int64_t> observed = observedAmong(first, channels);
      std::ranges::fill(sums, 0);
      forEachTap(geometry, geometry.input, n, y, x, [&](int64_t tap, int64_t pixel) {
        const Factor* values = &input[pixel];
        if (copies > 1) {
          for (int64_t i = 0; i < geometry.input.channels; ++i) {
            std::fill_n(&repeated[i * copies], copies, values[i]);
          }
          values = repeated.data();
        }
        const Factor* weights = &filters[tap * channels];
        for (size_t c = 0; c < sums.size(); ++c) sums[c] += values[c] * weights[c];
        if (observed) note(pixel + *observed / copies, tap * channels + *observed, 1);
      });
      sink(first, sums);
    });
  }

  void transposed() const {
    const ImageSize& to = geometry.output;
    const int64_t depth = geometry.input.channels;
    std::vector<Sum> sums(to.offsetOf(to.batch, 0, 0));

    forEachPixel(geometry.input, [&](int64_t n, int64_t y, int64_t x) {
      const int64_t source = geometry.input.offsetOf(n, y, x);
      forEachTap(geometry, to, n, y, x, [&](int64_t tap, int64_t pixel) {
        const std::optional<int64_t> observed = observedAmong(pixel, to.channels);
        for (int64_t c = 0; c < to.channels; ++c) {
          const int64_t weights = (c * geometry.taps() + tap) * depth;
          sums[pixel + c] += timesFilters(&input[source], weights, depth);
          if (observed == c) note(source, weights, depth);
        }
      });
    });
    for (int64_t first = 0; first < std::ssize(sums); first += to.channels) {
      sink(first, std::span(sums).subspan(first, to.channels));
    }
  }
};

}  // namespace

Convolution matrixProduct(int64_t rows, int64_t depth, int64_t channels) {
  return {FilterKind::Grouped, {{rows, 1, 1, depth}, {rows, 1, 1, channels}, {}, {}}};
}

void sumProducts(const Convolution& convolution, Centered input, Centered filters,
                 const SumSink<int64_t>& sink, ProductObserver* observer) {
  Summation<int16_t, int64_t>{convolution, input, filters, sink, observer}.run();
}

void convolve(const Convolution& convolution, Centered input, Centered filters,
              const IntegerProduct& product, MutableCodes output, ProductObserver* observer) {
  const auto finish = [&](int64_t first, std::span<const int64_t> sums) {
    product.finish(first, sums, output, observer);
  };
  sumProducts(convolution, input, filters, finish, observer);
}

void convolve(const Convolution& convolution, Floats input, Floats filters,
              const FloatProduct& product, std::span<float> output) {
  const SumSink<float> finish = [&](int64_t first, Floats sums) {
    for (size_t c = 0; c < sums.size(); ++c) output[first + c] = product.finish(sums[c], c);
  };
  Summation<float, float>{convolution, input, filters, finish, nullptr}.run();
}

}  // namespace lowerdeck::kernels::reference
