#include "core/kernels/reference/pools.h"

#include <functional>
#include <vector>

namespace lowerdeck::kernels::reference {
namespace {

// Folds each window with `combine`, and gives finish(result, count of positions).
template <class Combine, class Finish>
void pool(const Geometry& geometry, Codes input, int32_t start, Combine combine, Finish finish,
          MutableCodes output) {
  const int64_t channels = geometry.input.channels;
  std::vector<int32_t> results(channels);
  forEachPixel(geometry.output, [&](int64_t n, int64_t y, int64_t x) {
    std::ranges::fill(results, start);
    int32_t count = 0;
    forEachTap(geometry, geometry.input, n, y, x, [&](int64_t /*tap*/, int64_t pixel) {
      for (int64_t c = 0; c < channels; ++c) results[c] = combine(results[c], input[pixel + c]);
      ++count;
    });
    std::ranges::transform(results, &output[geometry.output.offsetOf(n, y, x)],
                           [&](int32_t result) { return finish(result, count); });
  });
}

}  // namespace

void averagePool(const Geometry& geometry, Codes input, CodeRange range, MutableCodes output) {
  const auto average = [=](int32_t sum, int32_t count) {
    return range.clamp((sum > 0 ? sum + count / 2 : sum - count / 2) / count);
  };
  pool(geometry, input, 0, std::plus(), average, output);
}

void maxPool(const Geometry& geometry, Codes input, CodeRange range, MutableCodes output) {
  pool(
      geometry, input, range.low, [](int32_t a, int32_t b) { return std::max(a, b); },
      [=](int32_t largest, int32_t /*count*/) { return range.clamp(largest); }, output);
}

}  // namespace lowerdeck::kernels::reference
