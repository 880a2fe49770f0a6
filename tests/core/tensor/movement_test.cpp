#include "core/tensor/movement.h"

#include <gtest/gtest.h>

#include <numeric>

namespace lowerdeck {
namespace {

// Sizes on both sides of those where the copy changes its order, and that fill no whole tile.
TEST(Transposing, PutsEachElementInItsPlaceWhateverTheSizes) {
  for (const int64_t rows : {3, 8, 37}) {
    for (const int64_t columns : {5, 16, 50}) {
      std::vector<float> values(2 * rows * columns);
      std::iota(values.begin(), values.end(), 0.0F);
      std::vector<float> expected(values.size());
      for (int64_t i = 0; i < std::ssize(values); ++i) {
        const int64_t image = i / (rows * columns);
        expected[(image * columns + i % columns) * rows + i / columns % rows] = values[i];
      }

      const Tensor result = transpose(Tensor::of<float>({2, rows, columns}, values), {0, 2, 1});

      EXPECT_EQ(result.toFloats(), expected) << rows << " by " << columns;
    }
  }
}

}  // namespace
}  // namespace lowerdeck
