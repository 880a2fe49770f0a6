#include "core/kernels/reference/convolution.h"
#include "core/kernels/reference/matrix_product.h"
#include "tests/core/kernels/codes.h"

namespace lowerdeck::kernels::reference {
namespace {

const std::vector<Multiplier>& ones(size_t channels) {
  static std::vector<Multiplier> multipliers;
  multipliers.assign(channels, toMultiplier(1));
  return multipliers;
}

// Images of one row.
Geometry along(int64_t width, int64_t depth, int64_t outWidth, int64_t channels, Slide slide) {
  return {{1, 1, width, depth}, {1, 1, outWidth, channels}, {}, slide};
}

TEST(Convolve, PaddingStandsForZeroWhateverTheZeroPoint) {
  // The input stands for 1, 2, 3.
  const std::vector<int32_t> bias = {-4};
  EXPECT_THAT(codesFrom(3,
                        [&](MutableCodes output) {
                          convolve(along(3, 1, 3, 1, {.taps = 3, .padBefore = 1}),
                                   CodeList{11, 12, 13}, CodeList{1, 2, 4},
                                   {10, bias, ones(1), stageOf({1, 100})}, output);
                        }),
              ElementsAre(100 + 10 - 4, 100 + 17 - 4, 100 + 8 - 4));
}

TEST(Convolve, StridesAndDilates) {
  const Geometry geometry = along(5, 1, 2, 1, {.taps = 2, .stride = 2, .dilation = 2});
  EXPECT_THAT(codesFrom(2,
                        [&](MutableCodes output) {
                          convolve(geometry, CodeList{1, 2, 3, 4, 5}, CodeList{10, 1},
                                   {0, {}, ones(1), stageOf({})}, output);
                        }),
              ElementsAre(13, 35));
}

TEST(Convolve, EachGroupSeesItsOwnInputs) {
  const CodeList filters = {1, 0, 0, 1, 10, 0, 0, 10};
  EXPECT_THAT(codesFrom(4,
                        [&](MutableCodes output) {
                          convolve(along(1, 4, 1, 4, {}), CodeList{1, 2, 3, 4}, filters,
                                   {0, {}, ones(4), stageOf({})}, output);
                        }),
              ElementsAre(1, 2, 30, 40));
}

TEST(Convolve, EachChannelHasItsMultiplierAndTheActivationClamps) {
  const std::vector multipliers = {toMultiplier(0.5), toMultiplier(0.125), toMultiplier(1)};
  const IntegerProduct product{0, {}, multipliers, stageOf({0.5F, 0}, {0, 6})};
  EXPECT_THAT(codesFrom(3,
                        [&](MutableCodes output) {
                          convolve(along(1, 1, 1, 3, {}), CodeList{8}, CodeList{5, 5, -5}, product,
                                   output);
                        }),
              ElementsAre(12, 5, 0));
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
  const CodeList filters = {1, 2, 3, 4, 10, 10, 10, 10};
  EXPECT_THAT(codesFrom(4,
                        [&](MutableCodes output) {
                          convolveDepthwise(along(2, 2, 1, 4, {.taps = 2}), CodeList{1, 2, 3, 4},
                                            filters, {0, {}, ones(4), stageOf({})}, output);
                        }),
              ElementsAre(31, 32, 46, 48));
}

TEST(ConvolveTransposed, WindowsOverlapAndThePaddingCrops) {
  // Before cropping: 1, 2, 3 + 10, 20, 30.
  const Geometry geometry = along(2, 1, 4, 1, {.taps = 3, .stride = 2, .padBefore = 1});
  EXPECT_THAT(codesFrom(4,
                        [&](MutableCodes output) {
                          convolveTransposed(geometry, CodeList{1, 10}, CodeList{1, 2, 3},
                                             {0, {}, ones(1), stageOf({})}, output);
                        }),
              ElementsAre(2, 13, 20, 30));
}

TEST(MultiplyMatrices, SubtractsBothZeroPoints) {
  // (1 2; 3 4) times the transpose of (1 0; -1 5).
  EXPECT_THAT(codesFrom(4,
                        [](MutableCodes output) {
                          multiplyMatrices(CodeList{2, 3, 4, 5}, CodeList{4, 3, 2, 8}, 3,
                                           {1, {}, ones(2), stageOf({})}, output);
                        }),
              ElementsAre(1, 9, 3, 17));
}

}  // namespace
}  // namespace lowerdeck::kernels::reference
