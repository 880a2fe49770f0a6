#include "core/kernels/fast/loose_floats.h"

#include <algorithm>
#include <functional>
#include <limits>

#include "core/kernels/fast/element_loops.h"

namespace lowerdeck::kernels::fast {
namespace {

template <class Compute>
Kernel overFloats(Compute compute) {
  return {[compute](const Buffers& buffers) {
    compute(reinterpret_cast<const float*>(buffers.inputs[0]),
            reinterpret_cast<float*>(buffers.output));
  }};
}

// Folds each window with `combine`, from `start` on.
template <class Combine>
Kernel floatPool(const Geometry& geometry, Bounds bounds, float start, bool averages,
                 Combine combine) {
  return overFloats([=](const float* input, float* output) {
    const int64_t channels = geometry.output.channels;
    forEachPixel(geometry.output, [&](int64_t n, int64_t y, int64_t x) {
      float* pixel = output + geometry.output.offsetOf(n, y, x);
      std::fill_n(pixel, channels, start);
      int64_t taps = 0;
      forEachTap(geometry, geometry.input, n, y, x, [&](int64_t, int64_t offset) {
        std::transform(pixel, pixel + channels, input + offset, pixel, combine);
        ++taps;
      });
      const float divisor = averages ? static_cast<float>(taps) : 1;
      std::transform(pixel, pixel + channels, pixel, [divisor, bounds](float value) {
        return std::min(std::max(value / divisor, bounds.low), bounds.high);
      });
    });
  });
}

}  // namespace

Kernel floatLogistic(int64_t count) {
  return overFloats([count, loop = elementLoops().logistic](const float* input, float* output) {
    loop(input, count, output);
  });
}

Kernel floatHardSwish(int64_t count) {
  return overFloats([count, loop = elementLoops().hardSwish](const float* input, float* output) {
    loop(input, count, output);
  });
}

Kernel floatMaxPool(const Geometry& geometry, Bounds bounds) {
  return floatPool(geometry, bounds, std::numeric_limits<float>::lowest(), false,
                   [](float a, float b) { return a > b ? a : b; });
}

Kernel floatAveragePool(const Geometry& geometry, Bounds bounds) {
  return floatPool(geometry, bounds, 0, true, std::plus<>());
}

Kernel floatMean(int64_t outer, int64_t count, int64_t inner) {
  // A float that summed a whole picture would lose the later pixels, so it sums only a few.
  constexpr int64_t kRowsInFloat = 64;
  return overFloats([=](const float* input, float* output) {
    std::vector<double> sums(inner);
    for (int64_t i = 0; i < outer; ++i, output += inner) {
      std::ranges::fill(sums, 0);
      for (int64_t left = count; left > 0; left -= kRowsInFloat) {
        std::fill_n(output, inner, 0.0F);
        for (int64_t row = 0; row < kRowsInFloat && row < left; ++row, input += inner) {
          std::transform(output, output + inner, input, output, std::plus<>());
        }
        std::transform(sums.begin(), sums.end(), output, sums.begin(), std::plus<>());
      }
      std::ranges::transform(sums, output, [count](double sum) {
        return static_cast<float>(sum / static_cast<double>(count));
      });
    }
  });
}

}  // namespace lowerdeck::kernels::fast
