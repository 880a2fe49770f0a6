#include "core/quant/ranges.h"

#include <gmock/gmock.h>

namespace lowerdeck {
namespace {

// `copies` of each of 0.5, 1.5 ... up to `bulk`, and the outliers. Bins are 1 wide up to 2047.
ActivationStatistics evenWithOutliers(int bulk, int copies, std::vector<float> values) {
  for (int i = 0; i < bulk * copies; ++i) values.push_back(static_cast<float>(i % bulk) + 0.5F);
  const auto [min, max] = std::ranges::minmax(values);
  return {min, max, Histogram(values, min, max)};
}

TEST(ChooseRange, MinMaxKeepsTheExtremes) {
  EXPECT_EQ(chooseRange(evenWithOutliers(10, 1, {-3, 2000}), RangeMethod::MinMax, 255, 99),
            (RealRange{-3, 2000}));
}

TEST(ChooseRange, PercentileCutsHalfOfTheRestFromEachSide) {
  const ActivationStatistics statistics = evenWithOutliers(1600, 1, {});
  EXPECT_EQ(chooseRange(statistics, RangeMethod::Percentile, 255, 75), (RealRange{200, 1400}));
  EXPECT_EQ(chooseRange(statistics, RangeMethod::Percentile, 255, 100), (RealRange{0.5F, 1599.5F}));
}

TEST(ChooseRange, LeastSquaresWeighsRoundingAgainstClipping) {
  // With n / (12 * 15^2) = 3, the error is 3 t^2 + (2000.5 - t)^2, which is least at t = 500.
  const ActivationStatistics statistics = evenWithOutliers(100, 81, {2000.5F});
  EXPECT_EQ(chooseRange(statistics, RangeMethod::LeastSquares, 15, 0).max, 500);
  EXPECT_EQ(chooseRange(statistics, RangeMethod::LeastSquares, 65535, 0).max, 2000.5F);
}

TEST(ChooseRange, LeastSquaresDoesNotCountZerosAsRounded) {
  std::vector<float> values(8100);
  values.push_back(2000.5F);
  EXPECT_EQ(chooseRange(evenWithOutliers(0, 0, values), RangeMethod::LeastSquares, 15, 0),
            (RealRange{0, 2000.5F}));
}

TEST(ChooseRange, DivergenceDropsAnOutlierThatWouldBlurTheRest) {
  // Neighbouring bins hold 10 and 1000 values, which only a code for each bin tells apart.
  std::vector<float> values{2047.5F};
  for (int i = 0; i < 128 * 990; ++i) values.push_back(static_cast<float>(i % 128 * 2) + 0.5F);
  EXPECT_EQ(chooseRange(evenWithOutliers(256, 10, values), RangeMethod::KlDivergence, 255, 0).max,
            256);
}

TEST(ChooseRange, EveryMethodKeepsEvenValuesAndConstants) {
  for (const RangeMethod method : {RangeMethod::LeastSquares, RangeMethod::KlDivergence}) {
    EXPECT_EQ(chooseRange(evenWithOutliers(2000, 5, {}), method, 255, 0).max, 1999.5F);
    for (const float only : {0.0F, -7.0F, 3e38F}) {
      EXPECT_EQ(chooseRange(evenWithOutliers(0, 0, {only}), method, 255, 0),
                (RealRange{only, only}));
    }
  }
}

}  // namespace
}  // namespace lowerdeck
