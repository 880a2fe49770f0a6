#include "tests/support/passes.h"

namespace lowerdeck::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::Not;

Timeline writtenOut(const std::string& nodes) {
  return convertChecked(R"(g (float[2,3,4] x, float[4] w_gamma, float[4] w_beta) => (float[] y)
      <float zero = {0}, float half = {0.5}, float one = {1}, float two = {2}, float three = {3}, float six = {6},
       float root2 = {1.4142135}, float cubic = {0.044715}, float slope = {0.7978846}, float epsilon = {0.1},
       int64[1] last = {-1}, int64[1] middle = {1}> { )" +
                            nodes + " }",
                        "merge-normalizations");
}

std::vector<std::string> recognised(const std::string& nodes) {
  return opNames(writtenOut(nodes).result());
}

std::string layerNormParts(const std::string& varianceAxes) {
  return "m = ReduceMean(x, last) d = Sub(x, m) p = Pow(d, two) v = ReduceMean(p, " + varianceAxes +
         ") e = Add(v, epsilon) r = Sqrt(e) n = Div(d, r) ";
}

TEST(RecogniseLayerNorm, TakesInGammaAndThenBeta) {
  const std::string parts = layerNormParts("last");
  EXPECT_THAT(recognised(parts + "s = Mul(w_gamma, n) y = Add(s, w_beta)"),
              ElementsAre("nn.LayerNorm"));
  EXPECT_THAT(recognised(parts + "s = Add(n, w_beta) y = Mul(s, w_gamma)"),
              ElementsAre("nn.LayerNorm", "onnx.Mul"));
}

TEST(RecogniseLayerNorm, LeavesThePartsThatOthersRead) {
  EXPECT_THAT(recognised(layerNormParts("last") + "y = Add(n, m)"),
              ElementsAre("onnx.ReduceMean", "nn.LayerNorm", "onnx.Add"));
}

TEST(RecogniseLayerNorm, SaysWhenTheAxesDiffer) {
  EXPECT_THAT(declinedReasons(writtenOut(layerNormParts("middle") + "y = Neg(n)")),
              ElementsAre("n: Its mean is over axes [2], but its variance over [1]."));
}

TEST(RecogniseGelu, FindsBothFormsInAnyOrderButNoOtherConstant) {
  const std::string gate = "a = Div(x, root2) b = Erf(a) c = Add(b, one) ";
  EXPECT_THAT(recognised(gate + "d = Mul(x, c) y = Mul(d, half)"), ElementsAre("onnx.Gelu"));
  EXPECT_THAT(recognised(gate + "d = Mul(half, x) y = Mul(c, d)"), ElementsAre("onnx.Gelu"));
  EXPECT_THAT(
      recognised("a = Pow(x, three) b = Mul(a, cubic) c = Add(x, b) d = Mul(slope, c) e = Tanh(d) "
                 "f = Add(one, e) h = Mul(x, half) y = Mul(h, f)"),
      ElementsAre("onnx.Gelu"));
  EXPECT_THAT(recognised(gate + "d = Mul(x, c) y = Mul(d, two)"), Not(Contains("onnx.Gelu")));
}

TEST(RecogniseHardSwish, NeedsItsExactConstants) {
  EXPECT_THAT(recognised("a = Add(x, three) b = Clip(a, zero, six) c = Mul(x, b) y = Div(c, six)"),
              ElementsAre("onnx.HardSwish"));
  EXPECT_THAT(recognised("a = HardSigmoid <alpha = 0.16666667> (x) y = Mul(a, x)"),
              ElementsAre("onnx.HardSwish"));
  EXPECT_THAT(recognised("a = HardSigmoid(x) y = Mul(a, x)"),
              ElementsAre("onnx.HardSigmoid", "onnx.Mul"));
}

}  // namespace
}  // namespace lowerdeck::test
