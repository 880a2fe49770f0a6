#include "core/tflite/targets.h"
#include "tests/core/rules/lower/lowered.h"

namespace lowerdeck::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

TEST(Blockers, AreAllListedAtOnceWithAWayOut) {
  EXPECT_THAT(blockersOf(R"(
    g (float[3,3] x, int64[2] shape) => (float y, float[A,B] z) {
      y = Det(x)
      z = Reshape(x, shape)
    })",
                         tfl::micro()),
              ElementsAre(AllOf(StartsWith("y: "), HasSubstr("Det"), HasSubstr("export to .onnx")),
                          AllOf(StartsWith("z: "), HasSubstr("only known at run time"))));
}

TEST(Blockers, AFreeDimensionIsOneBlockerOnItsInput) {
  EXPECT_THAT(
      blockersOf(R"(
    g (float[1,3,H,W] image, float[4,3,1,1] w_w) => (float[1,4,H,W] y) {
      c = Conv(image, w_w)
      t = Tanh(c)
      y = Add(t, c)
    })",
                 tfl::micro()),
      ElementsAre(AllOf(StartsWith("image: "), HasSubstr("--input-shape image=1,3,SIZE,SIZE"))));
}

TEST(Blockers, AnOpenShapeIsReportedOnlyWhereItStarts) {
  EXPECT_THAT(blockersOf(R"(
    g (float[4] x) => (int64[1,N] y) {
      found = NonZero(x)
      y = Add(found, found)
    })",
                         tfl::micro()),
              ElementsAre(StartsWith("found: ")));
}

TEST(Blockers, NameTheTargetThatHasTheOperator) {
  const std::string model = "g (float[2] x, float[2] e) => (float[2] y) { y = Pow(x, e) }";

  EXPECT_THAT(blockersOf(model), IsEmpty());
  EXPECT_THAT(
      blockersOf(model, tfl::micro()),
      ElementsAre(AllOf(HasSubstr("TFLite Micro has no POW"), HasSubstr("--target litert"))));
}

TEST(Blockers, NameATypeThatHasNoKernel) {
  EXPECT_THAT(blockersOf("g (bool[2] x) => (bool[4] y) <int64[2] p = {1, 1}> { y = Pad(x, p) }",
                         tfl::micro()),
              ElementsAre(HasSubstr("TFLite Micro has no PAD for bool")));
}

TEST(Blockers, GiveTheReasonThatARuleDeclinedWith) {
  EXPECT_THAT(blockersOf(R"(
    g (float[4] x) => (float[1] y) <int64[1] at = {7}> { y = Gather(x, at) })"),
              ElementsAre(HasSubstr("The index 7 is outside an axis of 4.")));
}

}  // namespace

}  // namespace lowerdeck::test
