#include <cmath>
#include <numeric>
#include "core/tensor/movement.h"
#include "core/tensor/quantize.h"
#include "core/tensor/statistics.h"
#include "tests/support/graphs.h"

namespace lowerdeck::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Tensor twoByThree() { return Tensor::of<int32_t>({2, 3}, {1, 2, 3, 4, 5, 6}); }

TEST(Cast, TruncatesToIntegersAndRoundsFloatsToEven) {
  const Tensor fractions = Tensor::list<float>({-1.9F, -0.5F, 0, 2.7F});
  EXPECT_THAT(cast(fractions, ElementType::Int32).toInts(), ElementsAre(-1, 0, 0, 2));
  EXPECT_THAT(cast(fractions, ElementType::Bool).toInts(), ElementsAre(1, 1, 0, 1));
  EXPECT_THAT(cast(Tensor::list<float>({2049, 2051}), ElementType::Float16).toFloats(),
              ElementsAre(2048, 2052));
  EXPECT_THAT(cast(Tensor::list<float>({257, 259}), ElementType::BFloat16).toFloats(),
              ElementsAre(256, 260));
}

TEST(Cast, KeepsLargeUnsignedIntegersPositive) {
  const Tensor allOnes = cast(Tensor::list<int64_t>({-1}), ElementType::UInt64);
  EXPECT_THAT(allOnes.toFloats(), ElementsAre(0x1p64F));
}

TEST(Movement, PutsEachElementInItsPlace) {
  EXPECT_THAT(transpose(twoByThree(), {1, 0}).toInts(), ElementsAre(1, 4, 2, 5, 3, 6));
  EXPECT_THAT(slice(twoByThree(), {0, 2}, {1, -2}, {2, 2}).toInts(), ElementsAre(3, 1, 6, 4));
  EXPECT_THAT(broadcastTo(sliceAxis(twoByThree(), 1, 1, 1), {2, 2}).toInts(),
              ElementsAre(2, 2, 5, 5));
  EXPECT_THAT(concat(std::array{twoByThree(), sliceAxis(twoByThree(), 1, 0, 1)}, 1).toInts(),
              ElementsAre(1, 2, 3, 1, 4, 5, 6, 4));
  EXPECT_THAT(pad(twoByThree(), {0, 1}, {0, 0}, Tensor::scalar(9)).toInts(),
              ElementsAre(9, 1, 2, 3, 9, 4, 5, 6));
  EXPECT_THAT(must(gather(twoByThree(), Tensor::list<int64_t>({-1, 0}), 1)).toInts(),
              ElementsAre(3, 1, 6, 4));
  EXPECT_EQ(errorOf(gather(twoByThree(), Tensor::scalar(3), 1)),
            "Index 3 is outside an axis of size 3.");
}

TEST(Shapes, BroadcastWithFreeDimensionsAndRefuseAbsurdSizes) {
  EXPECT_THAT(must(broadcastShapes({kFreeDim, 1, kFreeDim}, {4, 5})), ElementsAre(kFreeDim, 4, 5));
  EXPECT_THAT(errorOf(broadcastShapes({2}, {3})), HasSubstr("do not broadcast"));
  EXPECT_THAT(errorOf(checkedElementCount({0, 1 << 30, 1 << 30, 1 << 30})), HasSubstr("2^40"));
}

TEST(Quantize, RoundsTiesAwayAndClampsForEachChannel) {
  const QuantParams quant{{0.5F, 2}, {0, 10}, 1};
  const Tensor codes = quantize(Tensor::of<float>({3, 2}, {0.25F, -1, 1000, -1000, -0.75F, NAN}),
                                ElementType::Int8, quant);
  EXPECT_THAT(codes.toInts(), ElementsAre(1, 9, 127, -128, -2, 10));
  EXPECT_THAT(dequantize(codes, quant).toFloats(), ElementsAre(0.5, -2, 63.5, -276, -1, 0));
}

TEST(Difference, ANanOnOneSideIsInfinitelyFar) {
  EXPECT_DOUBLE_EQ(difference(std::array{10.0F}, std::array{11.0F}).sqnrDb(), 20);
  EXPECT_EQ(difference(std::array{1.0F}, std::array{NAN}).largest, INFINITY);
  EXPECT_EQ(difference(std::array{NAN}, std::array{NAN}).largest, 0);
}

TEST(Dequantize, RoundsTheExactProductOnce) {
  std::vector<int16_t> codes(1 << 16);
  std::iota(codes.begin(), codes.end(), INT16_MIN);
  for (const float scale : {0.1F, 3e-42F, 7.7e33F}) {
    for (const int64_t zeroPoint : {0, -129, (1 << 25) + 1}) {
      std::vector<float> expected(codes.size());
      std::ranges::transform(codes, expected.begin(), [&](int16_t code) {
        return static_cast<float>(double{scale} * static_cast<double>(code - zeroPoint));
      });
      EXPECT_TRUE(dequantize(Tensor::list(codes), {{scale}, {zeroPoint}}).toFloats() == expected)
          << scale << ", " << zeroPoint;
    }
  }
}

}  // namespace
}  // namespace lowerdeck::test
