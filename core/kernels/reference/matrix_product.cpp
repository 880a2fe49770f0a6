#include "core/kernels/reference/matrix_product.h"

#include <numeric>

#include "core/kernels/reference/dot.h"

namespace lowerdeck::kernels::reference {

void multiplyMatrices(Codes input, Codes weights, int32_t weightZeroPoint,
                      const IntegerProduct& product, MutableCodes output) {
  const int64_t channels = std::ssize(product.multipliers);
  const int64_t depth = std::ssize(weights) / channels;
  std::vector<int32_t> sums(channels);
  for (int64_t row = 0; row < std::ssize(output) / channels; ++row) {
    const std::vector<int16_t> values =
        centered(input.subspan(row * depth, depth), product.inputZeroPoint);
    // The sum of x * (w - z) is the sum of x * w, minus z times the sum of x.
    const int64_t offset =
        weightZeroPoint * std::accumulate(values.begin(), values.end(), int64_t{0});
    for (int64_t c = 0; c < channels; ++c) {
      sums[c] =
          static_cast<int32_t>(dot<int32_t>(values.data(), &weights[c * depth], depth) - offset);
    }
    product.finish(sums, &output[row * channels]);
  }
}

}  // namespace lowerdeck::kernels::reference
