#include "tests/support/passes.h"

namespace lowerdeck::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::StartsWith;

std::string recurrentModel(const std::string& node, const std::string& moreInputs = "") {
  return "g (float[3,2,4] x, float[1,5,4] w_w, float[1,5,5] w_r" + moreInputs +
         ") => (float[] y) <int32[2] uneven = {3, 2}> { y = " + node + " }";
}

TEST(UnrollRecurrence, ProjectsTheInputOnceAndTheStateAtEachStep) {
  const Graph result =
      convertChecked(
          recurrentModel("RNN <hidden_size = 5> (x, w_w, w_r, , , h)", ", float[1,2,5] h"), "lower")
          .result();
  EXPECT_THAT(opNames(result),
              AllOf(Each(StartsWith("tfl.")), Contains("tfl.FULLY_CONNECTED").Times(4)));
}

TEST(UnrollRecurrence, TakesSequencesOfUnevenLengths) {
  const std::string model = recurrentModel("RNN <hidden_size = 5> (x, w_w, w_r, , uneven)", "");
  EXPECT_THAT(opNames(convertChecked(model, "lower").result()), Each(StartsWith("tfl.")));
}

TEST(UnrollRecurrence, SaysWhatItCannotUnroll) {
  const auto whyNot = [](const std::string& node) {
    return nearMisses(recurrentModel(node, ", float[1,5,4] w"), "lower");
  };
  EXPECT_THAT(whyNot("RNN <hidden_size = 5> (x, w, w_r)"), Contains("y: 'w' is not constant."));
  EXPECT_THAT(whyNot("GRU <hidden_size = 5> (x, w_w, w_r)"),
              Contains("y: 'w_w' is 1×5×4; expected 1×15×4."));
}

TEST(WriteOutQuantization, CodesThatLeaveTheModelRoundToEvenAndSaturate) {
  const Graph result =
      convertChecked(R"(g (float[4] x) => (uint8[4] y) <float s = {2}, uint8 z = {11}> {
    y = QuantizeLinear(x, s, z)
  })",
                     "lower")
          .result();
  EXPECT_THAT(opNames(result), Each(StartsWith("tfl.")));
  EXPECT_THAT(runFloat(result, {1, 3, -100, 1000}), ElementsAre(11, 13, 0, 255));
}

}  // namespace
}  // namespace lowerdeck::test
