#include "core/kernels/reference/pools.h"
#include "core/kernels/reference/reductions.h"
#include "core/kernels/reference/resize.h"
#include "tests/core/kernels/codes.h"

namespace lowerdeck::kernels::reference {
namespace {

// Windows of two, the last of which hangs over the end.
std::vector<int> pooled(decltype(maxPool) kernel, CodeRange range = {}) {
  const Geometry geometry{{1, 1, 5, 1}, {1, 1, 3, 1}, {}, {.taps = 2, .stride = 2}};
  return codesFrom(
      3, [&](MutableCodes output) { kernel(geometry, CodeList{1, 2, -1, -2, -9}, range, output); });
}

TEST(Pools, CountOnlyTheImageAndRoundTiesAwayFromZero) {
  EXPECT_THAT(pooled(averagePool), ElementsAre(2, -2, -9));
  EXPECT_THAT(pooled(maxPool), ElementsAre(2, -1, -9));
  EXPECT_THAT(pooled(maxPool, {-3, 1}), ElementsAre(1, -1, -3));
}

// Two columns that stand for (1, 2, 6) and (-3, -3, 0). The output counts halves.
std::vector<int> reduced(ReductionKernel kernel) {
  return codesFrom(2, [&](MutableCodes output) {
    kernel(CodeList{11, 7, 12, 7, 16, 10}, {1, 10}, stageOf({0.5F, 0}), output);
  });
}

TEST(Reductions, RescaleOrPickCodes) {
  EXPECT_THAT(reduced(reduceMean), ElementsAre(6, -4));
  EXPECT_THAT(reduced(reduceSum), ElementsAre(18, -12));
  EXPECT_THAT(reduced(reduceMax), ElementsAre(16, 10));
  EXPECT_THAT(reduced(reduceMin), ElementsAre(11, 7));
}

std::vector<int> resized(decltype(resizeNearest) kernel, int64_t width, bool alignCorners,
                         bool halfPixelCenters) {
  const Resizing resizing{{1, 1, 2, 1}, {1, 1, width, 1}, alignCorners, halfPixelCenters};
  return codesFrom(width,
                   [&](MutableCodes output) { kernel(resizing, CodeList{-40, 40}, output); });
}

TEST(Resize, NearestFollowsTheCoordinateMode) {
  EXPECT_THAT(resized(resizeNearest, 3, false, false), ElementsAre(-40, -40, 40));
  EXPECT_THAT(resized(resizeNearest, 3, false, true), ElementsAre(-40, 40, 40));
  EXPECT_THAT(resized(resizeNearest, 4, true, false), ElementsAre(-40, -40, 40, 40));
}

TEST(Resize, BilinearFollowsTheCoordinateMode) {
  EXPECT_THAT(resized(resizeBilinear, 4, false, false), ElementsAre(-40, 0, 40, 40));
  EXPECT_THAT(resized(resizeBilinear, 4, false, true), ElementsAre(-40, -20, 20, 40));
  EXPECT_THAT(resized(resizeBilinear, 5, true, false), ElementsAre(-40, -20, 0, 20, 40));
}

}  // namespace
}  // namespace lowerdeck::kernels::reference
