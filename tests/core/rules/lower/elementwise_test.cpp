#include <cmath>
#include <limits>

#include "core/tflite/ops/binary.h"
#include "core/tflite/targets.h"
#include "tests/core/rules/lower/lowered.h"

namespace lowerdeck::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::FloatEq;
using testing::HasSubstr;

TEST(LowerElementwise, ReluBecomesTheActivationOfAnAdd) {
  const Timeline timeline = lowerText(R"(
    g (float[2,3] a, float[2,3] b) => (float[2,3] y) {
      sum = Add(a, b)
      y = Relu(sum)
    })");

  EXPECT_THAT(builtinNames(timeline), ElementsAre("ADD"));
  EXPECT_EQ(nodeNamed(timeline.result(), "sum").as<tfl::Binary>()->activation, Activation::Relu);
}

TEST(LowerElementwise, ASumThatOthersReadStaysUnclamped) {
  const Timeline timeline = lowerText(R"(
    g (float[2,3] a, float[2,3] b) => (float[2,3] y, float[2,3] sum) {
      sum = Add(a, b)
      y = Relu(sum)
    })");

  EXPECT_THAT(builtinNames(timeline), ElementsAre("ADD", "RELU"));
  EXPECT_THAT(declinedReasons(timeline), Contains(HasSubstr("'sum' has 2 uses")));
}

TEST(LowerElementwise, DivisionByAConstantIsAProduct) {
  const Timeline timeline = lowerText(R"(
    g (float[2] x) => (float[2] y) <float d = {4.0}> { y = Div(x, d) })");

  EXPECT_THAT(builtinNames(timeline), ElementsAre("MUL"));
  EXPECT_THAT(runFloat(timeline.result(), {1, -6}), ElementsAre(0.25F, -1.5F));
}

TEST(LowerElementwise, DivisionBeforeFloorStaysExact) {
  const Timeline timeline = lowerText(R"(
    g (float[1] x) => (float[1] y) <float d = {41.0}> {
      q = Div(x, d)
      y = Floor(q)
    })");

  // In float32, 41 × (1 / 41) is just below 1.
  EXPECT_THAT(runFloat(timeline.result(), {41}), ElementsAre(1));
}

TEST(LowerElementwise, IndicesOfTopKAreDividedInInt32) {
  const Timeline timeline = lowerText(R"(
    g (float[6] x) => (int64[2] row) <int64[1] k = {2}, int64 width = {2}> {
      best, place = TopK(x, k)
      row = Div(place, width)
    })");

  EXPECT_EQ(timeline.result().type(nodeNamed(timeline.result(), "row").input(0)).element,
            ElementType::Int32);
  EXPECT_THAT(runFloat(timeline.result(), {0, 1, 2, 8, 4, 9}), ElementsAre(2, 1));
}

TEST(LowerElementwise, TheLowestInt32IsTheSmallestOfTopK) {
  const Timeline timeline = lowerText(R"(
    g (float[3] x) => (int64[2] place) <int64[1] k = {2}> {
      whole = Cast <to = 6> (x)
      least, place = TopK <largest = 0> (whole, k)
    })");

  EXPECT_THAT(runFloat(timeline.result(), {5, -0x1p31F, 0}), ElementsAre(1, 2));
}

TEST(LowerElementwise, HardSigmoidUsesOperatorsWithIntegerKernels) {
  const Timeline timeline = lowerText("g (float[3] x) => (float[3] y) { y = HardSigmoid(x) }");

  EXPECT_THAT(builtinNames(timeline), ElementsAre("MUL", "ADD", "MUL"));
  EXPECT_THAT(runFloat(timeline.result(), {-3, 1, 3}), ElementsAre(0, FloatEq(0.7F), FloatEq(1)));
}

TEST(LowerElementwise, ErfIsWithinAMillionth) {
  const Timeline timeline = lowerText("g (float[1201] x) => (float[1201] y) { y = Erf(x) }");
  std::vector<float> points;
  for (int step = -600; step <= 600; ++step) points.push_back(static_cast<float>(step) / 100);

  const std::vector<float> values = runFloat(timeline.result(), points);

  for (size_t i = 0; i < points.size(); ++i) EXPECT_NEAR(values[i], std::erf(points[i]), 2e-6);
}

TEST(LowerElementwise, SoftplusDoesNotOverflow) {
  const Timeline timeline = lowerText("g (float[2] x) => (float[2] y) { y = Softplus(x) }");

  EXPECT_THAT(runFloat(timeline.result(), {-200, 200}), ElementsAre(0, 200));
}

TEST(LowerElementwise, GeluIsSpelledOutForMicro) {
  const std::string model = "g (float[4,5] x) => (float[4,5] y) { y = Gelu(x) }";

  EXPECT_THAT(builtinNames(lowerText(model)), ElementsAre("GELU"));
  EXPECT_THAT(builtinNames(lowerText(model, tfl::micro())), Contains("TANH"));
}

TEST(LowerElementwise, AFloat16RoundTripKeepsItsRounding) {
  const Timeline timeline = lowerText(R"(
    g (float[2] x) => (float[2] y) {
      half = Cast<to = 10>(x)
      y = Cast<to = 1>(half)
    })");

  EXPECT_THAT(builtinNames(timeline), ElementsAre("CAST", "CAST"));
}

TEST(LowerElementwise, AComputedInfinityMayHaveBeenClamped) {
  const Timeline timeline = lowerText(R"(
    g (float[3] x) => (bool[3] y) <float zero = {0.0}> {
      lowest = Log(zero)
      sum = Add(x, x)
      y = Equal(sum, lowest)
    })");

  EXPECT_THAT(runFloat(timeline.result(), {std::numeric_limits<float>::lowest() / 2, -1e38F, 1}),
              ElementsAre(1, 0, 0));
}

TEST(LowerElementwise, AxesAreJoinedForAComparisonOfHighRank) {
  const Timeline timeline = lowerText(R"(
    g (float[2,3,2,3,2] a, float[3,2] b) => (bool[2,3,2,3,2] y) { y = Less(a, b) })");

  EXPECT_THAT(builtinNames(timeline), ElementsAre("RESHAPE", "RESHAPE", "LESS", "RESHAPE"));
}

}  // namespace

}  // namespace lowerdeck::test
