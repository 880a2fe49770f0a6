#include "tests/support/passes.h"

namespace lowerdeck::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::FloatNear;
using testing::HasSubstr;
using testing::Not;
using testing::Pointwise;
using testing::StartsWith;

std::string normalizationModel(const std::string& nodes, const std::string& moreInputs = "") {
  return R"(<ir_version: 11, opset_import: ["" : 23, "acme" : 1]>
    g (float[2,4,3,5] x, float[4] w_c, float[4] p_c, float[3,5] w_hw)" +
         moreInputs + R"() => (float[] y)
      <float[4] ones = {1, 1, 1, 1}, float[4] zeros = {0, 0, 0, 0}> { )" +
         nodes + " }";
}

std::vector<std::string> normalizedBy(const std::string& nodes,
                                      const std::string& moreInputs = "") {
  return opNames(
      convertChecked(normalizationModel(nodes, moreInputs), "merge-normalizations").result());
}

TEST(MergeBatchNorm, BecomesAFactorAndAnOffsetWithTheDefaultEpsilon) {
  const Graph result = convertChecked(R"(g (float[1,1,2] x) => (float[1,1,2] y)
      <float[1] gamma = {0.02}, float[1] beta = {1}, float[1] mean = {3}, float[1] variance = {0.00009}> {
    y = BatchNormalization(x, gamma, beta, mean, variance)
  })",
                                      "merge-normalizations")
                           .result();

  EXPECT_THAT(opNames(result), ElementsAre("nn.Scale"));
  EXPECT_THAT(constantInput(result, "y", 1), ElementsAre(FloatNear(2, 1e-5F)));
  EXPECT_THAT(constantInput(result, "y", 2), ElementsAre(FloatNear(-5, 1e-5F)));
}

TEST(MergeBatchNorm, RunTimeParametersBecomeArithmetic) {
  EXPECT_THAT(normalizedBy("y = BatchNormalization(x, s, w_c, s, p_c)", ", float[4] s"),
              AllOf(Contains("onnx.Mul"), Not(Contains("onnx.BatchNormalization"))));
}

TEST(MergeGroupNorm, IsALayerNormBetweenReshapesAndThenItsScale) {
  EXPECT_THAT(normalizedBy("y = InstanceNormalization(x, w_c, p_c)"),
              ElementsAre("onnx.Reshape", "nn.LayerNorm", "onnx.Reshape", "nn.Scale"));
  EXPECT_THAT(normalizedBy("y = GroupNormalization <num_groups = 2> (x, w_c, p_c)"),
              ElementsAre("onnx.Reshape", "nn.LayerNorm", "onnx.Reshape", "nn.Scale"));
  EXPECT_THAT(normalizedBy("y = InstanceNormalization(x, ones, zeros)"),
              ElementsAre("onnx.Reshape", "nn.LayerNorm", "onnx.Reshape"));
  EXPECT_THAT(normalizedBy("y = InstanceNormalization(x, s, p_c)", ", float[4] s"),
              AllOf(Contains("onnx.Mul"), Contains("onnx.Add"), Not(Contains("nn.Scale"))));
}

TEST(MergeLayerNorm, IsOneOperatorUnlessItsPartsAreNeeded) {
  const auto isDecomposed = AllOf(Contains("onnx.ReduceMean"), Not(Contains("nn.LayerNorm")));
  EXPECT_THAT(normalizedBy("y, mean = LayerNormalization <axis = 2> (x, w_hw, w_hw)"),
              ElementsAre("nn.LayerNorm"));
  EXPECT_THAT(normalizedBy("y = LayerNormalization(x, s)", ", float[5] s"), isDecomposed);
  EXPECT_THAT(
      normalizedBy(
          "n, mean, inverse = LayerNormalization <axis = -2> (x, w_hw) y = Sum(n, mean, inverse)"),
      isDecomposed);
}

TEST(DecomposeNorms, TheOtherKindsBecomeReductions) {
  EXPECT_THAT(normalizedBy("y = MeanVarianceNormalization <axes = [1, 3]> (x)"),
              Contains("onnx.ReduceMean").Times(2));
  EXPECT_THAT(normalizedBy("y = LpNormalization <p = 1, axis = 1> (x)"), Contains("onnx.Abs"));
  EXPECT_THAT(normalizedBy("y = LpNormalization(x)"), Contains("onnx.Sqrt"));
  EXPECT_THAT(normalizedBy("y = RMSNormalization <axis = 2> (x, w_hw)"),
              Contains("onnx.ReduceMean").Times(1));
}

TEST(DecomposeNorms, AVectorWhoseSquaresUnderflowDoesNotBlowUp) {
  const Graph result =
      convertChecked("g (float[3,2] x) => (float[3,2] y) { y = LpNormalization(x) }", "fuse")
          .result();
  EXPECT_THAT(runFloat(result, {3, -4, 0, 0, 1e-30F, 0}),
              Pointwise(FloatNear(1e-6F), {0.6F, -0.8F, 0.0F, 0.0F, 0.0F, 0.0F}));
}

TEST(MergeNormalizations, RefusesInvalidNodesByName) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"y = LpNormalization <p = 3> (x)", "p is 3"},
      {"y = InstanceNormalization(x, w_hw, w_c)",
       "'w_hw' has the shape 3×5, but the input has 4 channels"},
      {"y = GroupNormalization <num_groups = 3> (x, w_c, w_c)", "do not divide into 3 groups"},
      {"y = LayerNormalization(x, w_c)", "'w_c' has the shape 4"},
      {"y = MeanVarianceNormalization <axes = [4]> (x)", "Axis 4"},
      {"v = Neg(p_c) y = BatchNormalization(x, w_c, w_c, w_c, v)", "no finite result"},
  };
  for (const auto& [nodes, cause] : cases) {
    EXPECT_THAT(firstRefusal(normalizationModel(nodes)),
                AllOf(StartsWith("y: "), HasSubstr(cause)));
  }
}

TEST(MergeNormalizations, AParameterOfUnknownShapeIsNotInvalid) {
  const std::string text =
      normalizationModel("s = acme.Mystery(x) y = InstanceNormalization(x, s, w_c)");
  EXPECT_EQ(firstRefusal(text), "");
  EXPECT_THAT(nearMisses(text, "fuse"), Contains("y: The shape of 's' is not known."));
}

}  // namespace
}  // namespace lowerdeck::test
