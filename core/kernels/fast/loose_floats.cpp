#include "core/kernels/fast/loose_floats.h"

#include <algorithm>
#include <array>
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

// A float that summed a whole picture would lose the later pixels, so it sums only a few.
constexpr int64_t kRowsInFloat = 64;

template <int kBlocks, int kColumns>
void addColumns(const float* input, int64_t rows, int64_t stride, double* sums) {
  std::array<std::array<float, kColumns>, kBlocks> parts{};
  for (int64_t row = 0; row < rows; ++row, input += stride) {
    for (int block = 0; block < kBlocks; ++block) {
      for (int c = 0; c < kColumns; ++c) parts[block][c] += input[block * rows * stride + c];
    }
  }
  for (const auto& part : parts) {
    for (int c = 0; c < kColumns; ++c) sums[c] += part[c];
  }
}

template <int kBlocks>
void addBlocks(const float* input, int64_t rows, std::span<double> sums) {
  constexpr int kColumns = 8;
  const int64_t width = std::ssize(sums);
  int64_t c = 0;
  for (; c + kColumns <= width; c += kColumns) {
    addColumns<kBlocks, kColumns>(input + c, rows, width, &sums[c]);
  }
  for (; c < width; ++c) addColumns<kBlocks, 1>(input + c, rows, width, &sums[c]);
}

// add(input, start, blocks, rows, sums) adds 1 or kBlocksAtOnce blocks, from the element `start`
// on.
template <class Add>
Kernel meanOfBlocks(int64_t outer, int64_t count, int64_t inner, Add add) {
  return {[=](const Buffers& buffers) {
    auto* output = reinterpret_cast<float*>(buffers.output);
    std::vector<double> sums(inner);
    for (int64_t i = 0; i < outer; ++i, output += inner) {
      std::ranges::fill(sums, 0);
      for (int64_t row = 0, blocks = 0; row < count; row += blocks * kRowsInFloat) {
        blocks = row + kBlocksAtOnce * kRowsInFloat <= count ? kBlocksAtOnce : 1;
        add(buffers.inputs[0], (i * count + row) * inner, blocks,
            std::min(kRowsInFloat, count - row), sums);
      }
      std::ranges::transform(sums, output, [count](double sum) {
        return static_cast<float>(sum / static_cast<double>(count));
      });
    }
  }};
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
  const auto add = [](const std::byte* input, int64_t start, int64_t blocks, int64_t rows,
                      std::span<double> sums) {
    const float* values = reinterpret_cast<const float*>(input) + start;
    blocks == 1 ? addBlocks<1>(values, rows, sums) : addBlocks<kBlocksAtOnce>(values, rows, sums);
  };
  return meanOfBlocks(outer, count, inner, add);
}

Kernel meanOfSquares(Coding input, int64_t outer, int64_t count, int64_t inner) {
  return meanOfBlocks(outer, count, inner, std::bind_front(elementLoops().addSquares, input));
}

}  // namespace lowerdeck::kernels::fast
