#include "tests/support/passes.h"

namespace lowerdeck::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::StartsWith;

// uint8 activations around a Conv, whose weights have this zero point.
std::string qdqConvolution(int weightZeroPoint) {
  return fmt::format(R"(g (float[1,1,2] x) => (float[1,1,2] y)
      <float s = {{0.5}}, uint8 z = {{100}}, uint8[1,1,1] codes = {{132}}, uint8 wz = {{{}}}> {{
    xq = QuantizeLinear(x, s, z)
    xd = DequantizeLinear(xq, s, z)
    w = DequantizeLinear(codes, s, wz)
    c = Conv(xd, w)
    cq = QuantizeLinear(c, s, z)
    y = DequantizeLinear(cq, s, z)
  }})",
                     weightZeroPoint);
}

TEST(GivenScales, AQdqConvWorksOnInt8CodesWithTheSameScales) {
  const Graph result = convertChecked(qdqConvolution(128), "merge-convolutions").result();

  EXPECT_THAT(opNames(result), ElementsAre("tfl.QUANTIZE", "nn.Conv", "tfl.DEQUANTIZE"));
  EXPECT_EQ(result.type(nodeNamed(result, "c").output()).quant, (QuantParams{{0.5F}, {-28}}));
  EXPECT_THAT(constantInput(result, "c", 1), ElementsAre(4));
  EXPECT_THAT(runFloat(result, {1.1F, -40}), ElementsAre(2, -50));
}

TEST(GivenScales, WeightsWithAZeroPointStayFloatAndSayWhy) {
  const Timeline timeline = convertChecked(qdqConvolution(130), "merge-convolutions");
  EXPECT_THAT(declinedReasons(timeline), Contains(StartsWith("c: Its weights have a zero point")));
  // (132 - 130) × 0.5 is 1.
  EXPECT_THAT(runFloat(timeline.result(), {1.1F, -40}), ElementsAre(1, -40));
}

TEST(GivenScales, DequantizedWeightsWithAFloatInputStayPacked) {
  const Graph result = convertChecked(R"(g (float[1,1,2] x) => (float[1,2,2] y)
      <float[2] s = {0.5, 2}, int8[2,1,1] codes = {3, -4}> {
    w = DequantizeLinear <axis = 0> (codes, s)
    y = Conv(x, w)
  })",
                                      "merge-convolutions")
                           .result();
  EXPECT_THAT(opNames(result), ElementsAre("nn.Conv"));
  EXPECT_THAT(constantInput(result, "y", 1), ElementsAre(3, -4));
  EXPECT_THAT(runFloat(result, {1, 2}), ElementsAre(1.5, 3, -8, -16));
}

}  // namespace
}  // namespace lowerdeck::test
