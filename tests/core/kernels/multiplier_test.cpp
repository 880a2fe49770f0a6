#include "core/kernels/multiplier.h"

#include "tests/core/kernels/codes.h"

namespace lowerdeck::kernels {
namespace {

TEST(Multiplier, HoldsAFractionAndAShift) {
  EXPECT_EQ(toMultiplier(0.5), (Multiplier{1 << 30, 0}));
  EXPECT_EQ(toMultiplier(3), (Multiplier{3 << 29, 2}));
  EXPECT_EQ(toMultiplier(0.1), (Multiplier{1717986918, -3}));  // 0.8 * 2^31
}

TEST(Multiplier, AFractionThatRoundsToOneCarries) {
  EXPECT_EQ(toMultiplier(1 - 0x1p-40), (Multiplier{1 << 30, 1}));
}

TEST(Multiplier, ExtremesVanishOrSaturate) {
  EXPECT_EQ(toMultiplier(0), Multiplier{});
  EXPECT_EQ(toMultiplier(0x1p-32), (Multiplier{1 << 30, -31}));
  EXPECT_EQ(toMultiplier(0x1p-33), Multiplier{});
  EXPECT_EQ(toMultiplier(1e30), (Multiplier{2147483647, 30}));
}

TEST(Rescale, DoubleRoundingTakesAQuarterUpToOne) {
  // 1 * 0.5 rounds to 1, and 1 / 2 rounds to 1 again.
  EXPECT_EQ(rescale(1, toMultiplier(0.25), Rounding::Double), 1);
  EXPECT_EQ(rescale(1, toMultiplier(0.25), Rounding::Single), 0);
}

TEST(Rescale, NegativeTiesGoUpInTheProductAndAwayFromZeroInTheShift) {
  EXPECT_EQ(rescale(-3, toMultiplier(0.5), Rounding::Double), -1);
  EXPECT_EQ(rescale(-6, toMultiplier(0.25), Rounding::Double), -2);
  EXPECT_EQ(rescale(-6, toMultiplier(0.25), Rounding::Single), -1);
}

TEST(Rescale, FactorsAboveOneAreExact) {
  EXPECT_EQ(rescale(-7, toMultiplier(3), Rounding::Double), -21);
  EXPECT_EQ(rescale(-7, toMultiplier(3), Rounding::Single), -21);
}

TEST(Rescale, AWideAccumulatorUsesSixteenBitsOfTheMultiplier) {
  // 0.1 becomes 26214 / 2^18.
  EXPECT_EQ(rescaleWide(int64_t{1} << 33, toMultiplier(0.1)), 26214 << 15);
  EXPECT_EQ(rescaleWide(-6, toMultiplier(0.25)), -1);
}

TEST(CodeRange, IsTheActivationCutToInt8) {
  const CodeRange relu6 = codeRangeOf({0, 6}, {0.25F, -100});
  EXPECT_EQ(std::pair(relu6.low, relu6.high), std::pair(-100, -76));
  const CodeRange fine = codeRangeOf({-1, 1}, {1e-12F, 5});
  EXPECT_EQ(std::pair(fine.low, fine.high), std::pair(-128, 127));
}

}  // namespace
}  // namespace lowerdeck::kernels
