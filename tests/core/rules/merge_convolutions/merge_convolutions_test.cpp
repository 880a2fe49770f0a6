#include "core/ops/nn/conv.h"
#include "core/ops/nn/conv_transpose.h"
#include "tests/support/passes.h"

namespace lowerdeck::test {
namespace {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

std::string convolutionModel(const std::string& node) {
  return "g (float[1,4,5,6] x, float[4,4,2,3] w_w, float[3] w_short) => (float[] y) { y = " + node +
         " }";
}

template <class Layer>
Ints mergedPads(const std::string& node) {
  const Graph result = convertChecked(convolutionModel(node), "merge-convolutions").result();
  return nodeNamed(result, "y").as<Layer>()->window.onnxPads();
}

TEST(MergeConv, AutoPadBecomesExplicitPads) {
  const auto padsFor = [](const std::string& mode) {
    return mergedPads<nn::Conv>("Conv <strides = [1, 2], auto_pad = \"" + mode + "\"> (x, w_w)");
  };
  EXPECT_THAT(padsFor("SAME_UPPER"), ElementsAre(0, 0, 1, 1));
  EXPECT_THAT(padsFor("SAME_LOWER"), ElementsAre(1, 1, 0, 0));
  EXPECT_THAT(padsFor("VALID"), ElementsAre(0, 0, 0, 0));
}

TEST(MergeConvTranspose, EveryWayToSizeTheOutputBecomesACrop) {
  const auto cropFor = [](const std::string& attribute) {
    return mergedPads<nn::ConvTranspose>("ConvTranspose <strides = [2, 2], " + attribute +
                                         "> (x, w_w)");
  };
  // Uncropped, the output is 10×13.
  EXPECT_THAT(cropFor("output_shape = [9, 10]"), ElementsAre(1, 2, 0, 1));
  EXPECT_THAT(cropFor("auto_pad = \"SAME_UPPER\""), ElementsAre(0, 0, 0, 1));
  EXPECT_THAT(cropFor("auto_pad = \"SAME_LOWER\""), ElementsAre(0, 1, 0, 0));
  EXPECT_THAT(cropFor("output_padding = [1, 0]"), ElementsAre(0, 0, -1, 0));
}

TEST(MergeConv, FindsWeightsBehindConstantIdentityAndCast) {
  const Timeline timeline = convertChecked(R"(g (float[1,1,3] x) => (float[1,1,2] y) {
    half = Constant <value = double[1,1,2] {2, -1}> ()
    same = Identity(half)
    w = Cast <to = 1> (same)
    b = Constant <value_floats = [10.0]> ()
    y = Conv(x, w, b)
  })",
                                           "merge-convolutions");

  EXPECT_THAT(opNames(timeline.result()), ElementsAre("nn.Conv"));
  EXPECT_THAT(stepReasons(timeline, "merge-conv"),
              ElementsAre(HasSubstr("constant weights of 1×1×2 and a constant bias")));
  EXPECT_THAT(runFloat(timeline.result(), {1, 2, 5}), ElementsAre(10, 9));
}

TEST(MergeConv, RunTimeWeightsAndBiasStayInputs) {
  for (const std::string type : {"Conv", "ConvTranspose"}) {
    const Timeline timeline = convertChecked(
        "g (float[1,4,5] x, float[4,2,2] w, float[4] b) => (float[] y) { y = " + type +
            " <group = 2> (x, w, b) }",
        "lower");
    EXPECT_EQ(timeline.result().inputs().size(), 3);
    EXPECT_THAT(opNames(timeline.result()), Each(StartsWith("tfl.")));
  }
}

TEST(MergeConv, RefusesInvalidNodesByName) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"Conv(x, w_w, w_short)", "The bias has the shape 3, but there are 4 filters."},
      {"ConvTranspose(x, w_w, w_short)", "The bias has the shape 3"},
      {"Conv <auto_pad = \"SAME\"> (x, w_w)", "auto_pad is 'SAME'"},
      {"ConvTranspose <auto_pad = \"FULL\"> (x, w_w)", "auto_pad is 'FULL'"},
      {"Conv <kernel_shape = [3, 3]> (x, w_w)", "kernel"},
      {"Conv <group = 3> (x, w_w)", "group"},
      {"Conv <group = 2> (x, w_w)", "channel"},
      {"Conv <strides = [0, 1]> (x, w_w)", "strides"},
      {"Conv <pads = [1, 1]> (x, w_w)", "pads"},
      {"ConvTranspose <output_padding = [-1, 0]> (x, w_w)", "output_padding"},
  };
  for (const auto& [node, cause] : cases) {
    EXPECT_THAT(firstRefusal(convolutionModel(node)), AllOf(StartsWith("y: "), HasSubstr(cause)))
        << node;
  }
}

TEST(MergeConv, SamePaddingWaitsForTheInputsSize) {
  EXPECT_THAT(nearMisses(R"(g (float[1,1,T] x, float[1,1,2] w_w) => (float[] y) {
    y = Conv <auto_pad = "SAME_LOWER", strides = [2]> (x, w_w)
  })",
                         "fuse"),
              ElementsAre("y: Its padding depends on the size of its input, which is 1×1×?."));
}

TEST(MergeDense, TakesEveryFormOfGemmAndAMatMulByAConstant) {
  const auto merged = [](const std::string& node) {
    return opNames(convertChecked("g (float[3,3] x, float[3,3] w_w, float[3] w_b, float[3,1] "
                                  "w_column) => (float[] y) { y = " +
                                      node + " }",
                                  "merge-convolutions")
                       .result());
  };
  EXPECT_THAT(merged("Gemm <alpha = 2.0, beta = 0.5> (x, w_w, w_b)"), ElementsAre("nn.Dense"));
  EXPECT_THAT(merged("Gemm <transA = 1, transB = 1> (x, w_w)"),
              ElementsAre("onnx.Transpose", "nn.Dense"));
  EXPECT_THAT(merged("Gemm(x, w_w, w_column)"), ElementsAre("nn.Dense", "onnx.Add"));
  EXPECT_THAT(merged("MatMul(x, w_w)"), ElementsAre("nn.Dense"));
  EXPECT_THAT(merged("MatMul(x, x)"), ElementsAre("onnx.MatMul"));
}

}  // namespace
}  // namespace lowerdeck::test
