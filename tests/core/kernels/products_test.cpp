#include "core/kernels/reference/hybrid.h"
#include "tests/core/kernels/codes.h"

namespace lowerdeck::kernels::reference {
namespace {

using Factors = std::vector<int16_t>;

IntegerProduct unscaled(size_t channels) {
  return {{}, std::vector(channels, toMultiplier(1)), stageOf({})};
}

// Images of one row.
Convolution along(int64_t width, int64_t depth, int64_t outWidth, int64_t channels, Slide slide,
                  FilterKind kind = FilterKind::Grouped) {
  return {kind, {{1, 1, width, depth}, {1, 1, outWidth, channels}, {}, slide}};
}

std::vector<int> convolved(const Convolution& convolution, const Factors& input,
                           const Factors& filters, const IntegerProduct& product) {
  const ImageSize& size = convolution.geometry.output;
  return codesFrom(size.offsetOf(size.batch, 0, 0), [&](MutableCodes output) {
    convolve(convolution, input, filters, product, output);
  });
}

TEST(Convolve, PaddingAddsNothing) {
  EXPECT_THAT(convolved(along(3, 1, 3, 1, {.taps = 3, .padBefore = 1}), {1, 2, 3}, {1, 2, 4},
                        {{-4}, {toMultiplier(1)}, stageOf({1, 100})}),
              ElementsAre(100 + 10 - 4, 100 + 17 - 4, 100 + 8 - 4));
}

TEST(Convolve, StridesAndDilates) {
  EXPECT_THAT(convolved(along(5, 1, 2, 1, {.taps = 2, .stride = 2, .dilation = 2}), {1, 2, 3, 4, 5},
                        {10, 1}, unscaled(1)),
              ElementsAre(13, 35));
}

TEST(Convolve, EachGroupSeesItsOwnInputs) {
  EXPECT_THAT(
      convolved(along(1, 4, 1, 4, {}), {1, 2, 3, 4}, {1, 0, 0, 1, 10, 0, 0, 10}, unscaled(4)),
      ElementsAre(1, 2, 30, 40));
}

TEST(Convolve, EachChannelHasItsMultiplierAndTheActivationClamps) {
  const std::vector multipliers = {toMultiplier(0.5), toMultiplier(0.125), toMultiplier(1)};
  EXPECT_THAT(convolved(along(1, 1, 1, 3, {}), {8}, {5, 5, -5},
                        {{}, multipliers, stageOf({0.5F, 0}, {0, 6})}),
              ElementsAre(12, 5, 0));
}

TEST(Convolve, AWideAccumulatorHoldsMoreThan32Bits) {
  // 1024 * -2^15 * -2^7 = 2^32
  const IntegerProduct product{
      {}, {toMultiplier(0x1p-20)}, stageOf({1, 0, ElementType::Int16}), 64};
  EXPECT_THAT(
      convolved(matrixProduct(1, 1024, 1), Factors(1024, -32768), Factors(1024, -128), product),
      ElementsAre(4096));
}

TEST(Convolve, RunsOnFloats) {
  const std::vector<float> input = {1, 2, 3};
  const std::vector<float> filters = {0.5F, -2};
  const std::vector<float> bias = {4};
  std::vector<float> output(3);
  convolve(along(3, 1, 3, 1, {.taps = 2}), input, filters, {bias, {0, 5}}, output);
  EXPECT_THAT(output, ElementsAre(0.5F, 0, 5));
}

TEST(ConvolveDepthwise, NeighbouringOutputsShareAnInput) {
  EXPECT_THAT(convolved(along(2, 2, 1, 4, {.taps = 2}, FilterKind::Depthwise), {1, 2, 3, 4},
                        {1, 2, 3, 4, 10, 10, 10, 10}, unscaled(4)),
              ElementsAre(31, 32, 46, 48));
}

TEST(ConvolveTransposed, WindowsOverlapAndThePaddingCrops) {
  // Before cropping: 1, 2, 3 + 10, 20, 30.
  const Slide slide{.taps = 3, .stride = 2, .padBefore = 1};
  EXPECT_THAT(
      convolved(along(2, 1, 4, 1, slide, FilterKind::Transposed), {1, 10}, {1, 2, 3}, unscaled(1)),
      ElementsAre(2, 13, 20, 30));
}

TEST(MatrixProduct, TakesTheSecondMatrixTransposed) {
  EXPECT_THAT(convolved(matrixProduct(2, 2, 2), {1, 2, 3, 4}, {1, 0, -1, 5}, unscaled(2)),
              ElementsAre(1, 9, 3, 17));
}

TEST(ConvolveHybrid, RoundsEachRowToItsOwnSteps) {
  // The steps are 1 and 2, and the last row has none.
  const std::vector<float> input = {127, 1.4F, -254, 3.2F, 0, 0};
  std::vector<float> output(3);
  convolveHybrid(matrixProduct(3, 2, 1), input, Factors{0, 3}, {.weightScales = {0.5F}}, output);
  EXPECT_THAT(output, ElementsAre(1.5F, 6, 0));
}

}  // namespace
}  // namespace lowerdeck::kernels::reference
