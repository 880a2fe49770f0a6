#include "tests/support/graphs.h"

namespace lowerdeck::test {
namespace {

// In float32, 41 * (1 / 41) is just below 1.
TEST(LowerDivision, StaysADivisionWhenRoundingFollowsFurtherOn) {
  const Timeline timeline = convertUntil(liftOnnxText(R"(
    g (float[2] x) => (float[2,1] y) <float d = {41}, int64[2] s = {2, 1}> {
      q = Div(x, d)
      r = Reshape(q, s)
      y = Floor(r)
    })"),
                                         "lower");

  EXPECT_THAT(opNames(timeline.result()), testing::Contains("tfl.DIV"));
  EXPECT_THAT(runFloat(timeline.result(), {41, 82}), testing::ElementsAre(1, 2));
}

}  // namespace
}  // namespace lowerdeck::test
