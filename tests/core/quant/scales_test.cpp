#include "core/quant/scales.h"

#include <gmock/gmock.h>

#include <cmath>

namespace lowerdeck {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using Ranges = std::vector<RealRange>;

QuantParams asymmetricInt8(RealRange range) { return activationCodes(range, ElementType::Int8); }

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
  const FilterScales scales =
      filterScalesOf(Ranges{{-1, 127}, {-63.5F, 0}}, {}, {.axis = 3}, LayerScales{0.25F, 1});
  EXPECT_EQ(scales.weights, (QuantParams{{1, 0.5F}, {0, 0}, 3}));
  EXPECT_EQ(scales.bias, (QuantParams{{0.25F, 0.125F}, {0, 0}, 0}));
  EXPECT_THAT(scales.widened, IsEmpty());
}

TEST(FilterScales, WidenUntilTheBiasTakesHalfOfInt32) {
  const FilterScales scales = filterScalesOf(Ranges{{0, 1e-7F}, {0, 127}}, std::vector{-4.0F, 4.0F},
                                             {}, LayerScales{0.5F, 1});
  EXPECT_THAT(scales.weights.scales, ElementsAre(0x1p-27F, 1));
  EXPECT_THAT(scales.widened, ElementsAre(0));
}

TEST(FilterScales, ADeadChannelHoldsItsBiasFinerThanTheOutput) {
  const FilterScales scales =
      filterScalesOf(Ranges{{0, 0}}, std::vector{0.8F}, {}, LayerScales{4, 0.5F});
  EXPECT_THAT(scales.bias->scales, ElementsAre(0.5F / 256));
  EXPECT_THAT(scales.dead, ElementsAre(0));
}

TEST(Int16Activations, AreSymmetric) {
  EXPECT_EQ(activationCodes({-65534, 3}, ElementType::Int16), (QuantParams{{2}, {0}}));
}

TEST(FilterScales, SymmetricInt4EndsAtSeven) {
  const FilterScales scales = filterScalesOf(Ranges{{-14, 1}}, {}, {ElementType::Int4}, {});
  EXPECT_EQ(scales.weights, (QuantParams{{2}, {0}}));
  EXPECT_FALSE(scales.bias);
}

TEST(FilterScales, AsymmetricOnesUseEveryCodeAndRoundTheZeroPoint) {
  const FilterFormat format{.element = ElementType::Int4, .symmetry = WeightSymmetry::Asymmetric};
  // Zero lies 2.75 steps above the first channel's lowest weight, and outside the second's.
  const FilterScales scales =
      filterScalesOf(Ranges{{-2.75F, 12.25F}, {10, 30}, {0, 0}}, {}, format, {});
  EXPECT_THAT(scales.weights.scales, ElementsAre(1, 2, testing::Gt(0)));
  EXPECT_THAT(scales.weights.zeroPoints, ElementsAre(3 - 8, -8, 0));
}

TEST(FilterScales, OneScaleHoldsEveryChannelAndEveryBias) {
  const FilterFormat format{.scales = WeightScales::PerTensor, .axis = 3};
  const Ranges ranges{{0, 1}, {-254, 0}};
  EXPECT_EQ(filterScalesOf(ranges, {}, format, LayerScales{}).weights, (QuantParams{{2}, {0}}));
  const FilterScales wide =
      filterScalesOf(ranges, std::vector{0x1p32F, 0.0F}, format, LayerScales{});
  EXPECT_THAT(wide.weights.scales, ElementsAre(4));
  EXPECT_THAT(wide.widened, ElementsAre(0));
}

TEST(FilterScales, AnInt64BiasNeedsNoWideningWhereInt32Would) {
  const LayerScales layer{1, 1, ElementType::Int64};
  EXPECT_THAT(filterScalesOf(Ranges{{0, 127}}, std::vector{0x1p40F}, {}, layer).widened, IsEmpty());
}

}  // namespace
}  // namespace lowerdeck
