#include "core/quant/scales.h"

#include <gmock/gmock.h>

#include <cmath>

namespace lowerdeck {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

TEST(AsymmetricInt8, SpreadsTheCodesOverTheRange) {
  EXPECT_EQ(asymmetricInt8({-27.5F, 100}), (QuantParams{{0.5F}, {55 - 128}}));
}

TEST(AsymmetricInt8, AlwaysHoldsZero) {
  EXPECT_EQ(asymmetricInt8({500, 510}), (QuantParams{{2}, {-128}}));
  EXPECT_EQ(asymmetricInt8({-510, -500}), (QuantParams{{2}, {127}}));
}

TEST(AsymmetricInt8, GivesAUsableScaleForAnyRange) {
  for (const RealRange range : {RealRange{0, 0}, {-1e-44F, 0}, {-3e38F, 3e38F}}) {
    const QuantParams quant = asymmetricInt8(range);
    EXPECT_TRUE(std::isnormal(quant.scale() * std::min(quant.scale(), 1.0F))) << range.min;
    EXPECT_THAT(quant.zeroPoint(), testing::AllOf(testing::Ge(-128), testing::Le(127)));
  }
}

TEST(FilterScales, TheLargestWeightOfEachChannelIs127) {
  const FilterScales scales = filterScalesOf(std::vector{127.0F, 63.5F}, {}, 3, 0.25F, 1);
  EXPECT_EQ(scales.weights, (QuantParams{{1, 0.5F}, {0, 0}, 3}));
  EXPECT_EQ(scales.bias, (QuantParams{{0.25F, 0.125F}, {0, 0}, 0}));
  EXPECT_THAT(scales.widened, IsEmpty());
}

TEST(FilterScales, WidenUntilTheBiasTakesHalfOfInt32) {
  const FilterScales scales =
      filterScalesOf(std::vector{1e-7F, 127.0F}, std::vector{-4.0F, 4.0F}, 0, 0.5F, 1);
  EXPECT_THAT(scales.weights.scales, ElementsAre(0x1p-27F, 1));
  EXPECT_THAT(scales.widened, ElementsAre(0));
}

TEST(FilterScales, ADeadChannelHoldsItsBiasFinerThanTheOutput) {
  const FilterScales scales = filterScalesOf(std::vector{0.0F}, std::vector{0.8F}, 0, 4, 0.5F);
  EXPECT_THAT(scales.bias.scales, ElementsAre(0.5F / 256));
  EXPECT_THAT(scales.dead, ElementsAre(0));
}

}  // namespace
}  // namespace lowerdeck
