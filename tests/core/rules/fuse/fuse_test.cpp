#include "core/ops/nn/conv.h"
#include "tests/support/passes.h"

namespace lowerdeck::test {
namespace {

using testing::ElementsAre;
using testing::StartsWith;

// "Norm(v)" stands for a BatchNormalization of v.
Timeline fusedFrom(std::string nodes, const std::string& moreInputs = "") {
  for (size_t at = 0; (at = nodes.find("Norm(")) != std::string::npos;) {
    nodes.insert(nodes.find(')', at), ", w_gamma, w_b, w_mean, p_variance");
    nodes.replace(at, 4, "BatchNormalization");
  }
  return convertChecked(
      R"(g (float[2,4,4,4] x, float[4,2,3,3] w_w, float[64,4] w_in, float[4,4] w_dense, float[4] w_b,
      float[4] w_gamma, float[4] w_mean, float[4] p_variance, float[4,1,1] p_channel)" +
          moreInputs + R"() => (float[] y)
      <float zero = {0}, float five = {5}, float six = {6}, int64[8] border = {0, 0, 1, 0, 0, 0, 2, 3}> { )" +
          nodes + " }",
      "fuse");
}

std::vector<std::string> fusedOps(const std::string& nodes) {
  return opNames(fusedFrom(nodes).result());
}
std::vector<std::string> whyNotFused(const std::string& nodes, const std::string& moreInputs = "") {
  return declinedReasons(fusedFrom(nodes, moreInputs));
}
const std::string kGroupedConv = "c = Conv <group = 2> (x, w_w, w_b) ";

TEST(FoldScale, GoesIntoTheLayerBeforeIt) {
  EXPECT_THAT(fusedOps(kGroupedConv + "y = Norm(c)"), ElementsAre("nn.Conv"));
  EXPECT_THAT(fusedOps("c = ConvTranspose <group = 2, strides = [2, 1]> (x, w_w) y = Norm(c)"),
              ElementsAre("nn.ConvTranspose"));
  EXPECT_THAT(fusedOps("f = Flatten(x) c = Gemm(f, w_in) y = Norm(c)"),
              ElementsAre("onnx.Reshape", "nn.Dense"));
  EXPECT_THAT(
      fusedOps(kGroupedConv +
               "d = Div(c, p_channel) e = Sub(five, d) f = Sub(e, p_channel) y = Mul(six, f)"),
      ElementsAre("nn.Conv"));
}

TEST(FoldScale, GoesIntoTheLayerAfterItWhenThatIsExact) {
  EXPECT_THAT(fusedOps("n = Norm(x) y = Conv <group = 2> (n, w_w)"), ElementsAre("nn.Conv"));
  EXPECT_THAT(whyNotFused("n = Norm(x) y = Conv <group = 2, pads = [1, 0, 0, 0]> (n, w_w)"),
              ElementsAre(StartsWith("n: 'y' reads zeros")));
  EXPECT_THAT(whyNotFused("n = Norm(x) y = ConvTranspose <group = 2> (n, w_w)"),
              ElementsAre(StartsWith("n: 'y' reads zeros")));
}

TEST(FoldScale, SaysWhatIsInTheWay) {
  EXPECT_THAT(whyNotFused(kGroupedConv + "n = Norm(c) y = Add(n, c)"),
              ElementsAre("n: The output of 'c' is also read by 'y'."));
  EXPECT_THAT(whyNotFused("n = Norm(x) a = Abs(n) c = MatMul(n, w_dense) y = Add(a, c)"),
              ElementsAre("n: It scales axis 1, but the channels of 'c' are axis 3."));
  EXPECT_THAT(whyNotFused(kGroupedConv + "r = Relu(c) y = Norm(r)"),
              ElementsAre("y: The Relu of 'c' comes between them."));
  EXPECT_THAT(whyNotFused("c = Conv <group = 2, pads = [1, 1, 1, 1]> (x, w_w) y = Add(c, w_b)"),
              ElementsAre("y: Its constant is 1×1×1×4, not one number for each channel."));
  EXPECT_THAT(whyNotFused("c = Conv(x, w) y = Norm(c)", ", float[4,4,1,1] w"),
              ElementsAre("y: The weights of 'c' are computed at run time."));
  EXPECT_THAT(whyNotFused("c = Conv <group = 2> (x, w_w, b) y = Norm(c)", ", float[4] b"),
              ElementsAre("y: The bias of 'c' is computed at run time."));
  EXPECT_THAT(whyNotFused("y = Norm(x)"),
              ElementsAre("y: There is no convolution or dense layer next to it."));
}

TEST(FuseActivation, TakesReluAndRelu6Only) {
  const auto activationOf = [](const std::string& nodes) {
    const Graph result = fusedFrom(kGroupedConv + nodes).result();
    return nodeNamed(result, "c").as<nn::Conv>()->activation;
  };
  EXPECT_EQ(activationOf("y = Clip(c, zero)"), Activation::Relu);
  EXPECT_EQ(activationOf("y = Clip(c, zero, six)"), Activation::Relu6);
  EXPECT_EQ(activationOf("r = Relu(c) y = Clip(r, , six)"), Activation::Relu6);
  EXPECT_THAT(whyNotFused(kGroupedConv + "y = Clip(c, zero, five)"),
              ElementsAre(StartsWith("y: The range is [0, 5]")));
  EXPECT_THAT(whyNotFused(kGroupedConv + "r = Relu(c) y = Add(r, c)"),
              ElementsAre("r: The output of 'c' is also read by 'y'."));
}

TEST(FoldPad, TakesOnlyZerosAroundTheImage) {
  const std::string conv = " y = Conv <group = 2, pads = [1, 1, 0, 0]> (p, w_w)";
  const Graph result = fusedFrom("p = Pad(x, border)" + conv).result();
  EXPECT_THAT(nodeNamed(result, "y").as<nn::Conv>()->window.onnxPads(), ElementsAre(2, 1, 2, 3));
  EXPECT_THAT(whyNotFused("p = Pad(x, border, five)" + conv),
              ElementsAre(StartsWith("y: 'p' pads with 5")));
  EXPECT_THAT(whyNotFused("p = Pad <mode = \"edge\"> (x, border)" + conv),
              ElementsAre(StartsWith("y: 'p' pads in edge mode")));
}

TEST(UnfoldLayerNorm, AnInstanceNormLosesItsReshapes) {
  EXPECT_THAT(fusedOps("y = InstanceNormalization(x, w_gamma, w_b)"),
              ElementsAre("nn.LayerNorm", "nn.Scale"));
}

}  // namespace
}  // namespace lowerdeck::test
