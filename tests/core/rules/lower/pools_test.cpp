#include "tests/core/rules/lower/lowered.h"

namespace lowerdeck::test {
namespace {

using testing::ElementsAre;
using testing::FloatEq;
using testing::HasSubstr;

TEST(LowerPool, PaddingNeverWinsAMaximum) {
  const Timeline timeline = lowerText(R"(
    g (float[1,1,1,4] x) => (float[1,1,1,2] y) {
      y = MaxPool<kernel_shape = [1,3], strides = [1,2], pads = [0,1,0,1]>(x)
    })");

  EXPECT_THAT(builtinNames(timeline), testing::IsSupersetOf({"MIRROR_PAD", "MAX_POOL_2D"}));
  EXPECT_THAT(runFloat(timeline.result(), {-4, -3, -1, -2}), ElementsAre(-3, -1));
}

TEST(LowerPool, AWindowThatIsMostlyPaddingRepeatsTheEdge) {
  const Timeline timeline = lowerText(R"(
    g (float[1,1,1,3] x) => (float[1,1,1,3] y) {
      y = MaxPool<kernel_shape = [1,3], pads = [0,2,0,0]>(x)
    })");

  EXPECT_THAT(runFloat(timeline.result(), {-4, -3, -1}), ElementsAre(-4, -3, -1));
}

TEST(LowerPool, AfterAReluZerosCannotWin) {
  const Timeline timeline = lowerText(R"(
    g (float[1,2,6,6] x, float[3,2,1,1] w_w) => (float[1,3,3,3] y) {
      c = Conv(x, w_w)
      r = Relu(c)
      y = MaxPool<kernel_shape = [3,3], strides = [2,2], pads = [1,1,1,1]>(r)
    })");

  EXPECT_THAT(builtinNames(timeline), ElementsAre("CONV_2D", "PAD", "MAX_POOL_2D"));
}

TEST(LowerPool, AveragesDivideByWhatTheyCount) {
  const auto averages = [](const std::string& countsPadding) {
    const Timeline timeline = lowerText(R"(
      g (float[1,1,1,4] x) => (float[1,1,1,2] y) {
        y = AveragePool<kernel_shape = [1,3], strides = [1,2], pads = [0,1,0,1],
                        count_include_pad = )" +
                                        countsPadding + ">(x) }");
    return runFloat(timeline.result(), {3, 9, 6, 0});
  };

  EXPECT_THAT(averages("0"), ElementsAre(FloatEq(6), FloatEq(5)));
  EXPECT_THAT(averages("1"), ElementsAre(FloatEq(4), FloatEq(5)));
}

TEST(LowerPool, DilatedWindowsSkipWhatLiesBetweenTheirTaps) {
  const Timeline timeline = lowerText(R"(
    g (float[1,1,5] x) => (float[1,1,3] y) { y = MaxPool<kernel_shape = [2], dilations = [2]>(x) })");

  EXPECT_THAT(runFloat(timeline.result(), {1, 9, 2, 3, 4}), ElementsAre(2, 9, 4));
}

TEST(LowerPool, AWindowOfOnlyPaddingIsDeclined) {
  EXPECT_THAT(blockersOf(R"(
    g (float[1,1,4] x) => (float[1,1,5] y) { y = MaxPool<kernel_shape = [2], pads = [2,0]>(x) })"),
              ElementsAre(HasSubstr("holds only padding")));
}

}  // namespace

}  // namespace lowerdeck::test
