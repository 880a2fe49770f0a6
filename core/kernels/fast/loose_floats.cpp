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

// These give the value at an offset from the input's start, which is in the given column.
struct StoredFloats {
  // Each addition waits for the one before, so several blocks of rows are summed side by side.
  static constexpr int kBlocks = 3;
  const float* values;

  explicit StoredFloats(const Buffers& buffers)
      : values(reinterpret_cast<const float*>(buffers.inputs[0])) {}
  float at(int64_t offset, int64_t) const { return values[offset]; }
};

struct TabulatedFloats {
  static constexpr int kBlocks = 1;
  const uint8_t* codes;
  const float* tables;

  explicit TabulatedFloats(const Buffers& buffers)
      : codes(reinterpret_cast<const uint8_t*>(buffers.inputs[0])),
        tables(reinterpret_cast<const float*>(buffers.inputs[1])) {}
  float at(int64_t offset, int64_t column) const {
    return (tables + column * kByteCodes)[codes[offset]];
  }
};

template <int kBlocks, int kColumns, class Floats>
void addColumns(Floats input, int64_t start, int64_t rows, int64_t first, std::span<double> sums) {
  const int64_t stride = std::ssize(sums);
  std::array<std::array<float, kColumns>, kBlocks> parts{};
  for (int64_t row = 0, at = start + first; row < rows; ++row, at += stride) {
    for (int block = 0; block < kBlocks; ++block) {
      for (int c = 0; c < kColumns; ++c) {
        parts[block][c] += input.at(at + block * rows * stride + c, first + c);
      }
    }
  }
  for (const auto& part : parts) {
    for (int c = 0; c < kColumns; ++c) sums[first + c] += part[c];
  }
}

template <int kBlocks, class Floats>
void addBlocks(Floats input, int64_t start, int64_t rows, std::span<double> sums) {
  constexpr int kColumns = 8;
  int64_t c = 0;
  for (; c + kColumns <= std::ssize(sums); c += kColumns) {
    addColumns<kBlocks, kColumns>(input, start, rows, c, sums);
  }
  for (; c < std::ssize(sums); ++c) addColumns<kBlocks, 1>(input, start, rows, c, sums);
}

template <class Floats>
Kernel meanOf(int64_t outer, int64_t count, int64_t inner) {
  return {[=](const Buffers& buffers) {
    constexpr int64_t kRows = Floats::kBlocks * kRowsInFloat;
    const Floats input(buffers);
    auto* output = reinterpret_cast<float*>(buffers.output);
    std::vector<double> sums(inner);
    for (int64_t i = 0; i < outer; ++i, output += inner) {
      std::ranges::fill(sums, 0);
      int64_t row = 0;
      for (; row + kRows <= count; row += kRows) {
        addBlocks<Floats::kBlocks>(input, (i * count + row) * inner, kRowsInFloat, sums);
      }
      for (; row < count; row += kRowsInFloat) {
        addBlocks<1>(input, (i * count + row) * inner, std::min(kRowsInFloat, count - row), sums);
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
  return meanOf<StoredFloats>(outer, count, inner);
}

Kernel floatMeanOfTables(int64_t outer, int64_t count, int64_t inner) {
  Kernel kernel = meanOf<TabulatedFloats>(outer, count, inner);
  kernel.operands = {0, 1};
  return kernel;
}

}  // namespace lowerdeck::kernels::fast
