#include "tests/support/passes.h"

namespace lowerdeck::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

// The nodes read c, a convolution's 2×8×4×6 output.
Timeline afterConv(const std::string& nodes, const PassOptions& options = {}) {
  return convertChecked(
      R"(g (float[2,3,4,6] x, float[8,3,1,1] w_w, float[6] w_row, float[192,5] w_dense) => (float[] y)
      <int64[1] one = {1}, int64[1] three = {3}, int64[8] pads = {0, 1, 2, 0, 0, 0, 1, 3}, int64[4] repeats = {1, 2, 1, 3},
       float[4] scales = {1, 1, 2, 3}, int64[3] rows = {2, 32, 6}> { c = Conv(x, w_w) )" +
          nodes + " }",
      "channels-last", options);
}

TEST(ChannelsLast, OperatorsFollowTheConvolutionWithoutATranspose) {
  for (const char* nodes :
       {"y = PRelu(c, w_row)", "y = Concat <axis = 1> (c, x)",
        "a, y = Split <axis = -1, num_outputs = 2> (c)", "y = Slice(c, one, three, one)",
        "y = Pad(c, pads)", "y = Tile(c, repeats)", "y = Softmax <axis = 1> (c)",
        "y = ReduceMax(c, three)", "y = ArgMax <axis = 1, keepdims = 0> (c)",
        "y = GlobalAveragePool(c)", "y = Resize(c, , scales)",
        "y = DepthToSpace <blocksize = 2> (c)", "y = SpaceToDepth <blocksize = 2> (c)",
        "y = LayerNormalization(c, w_row)",
        "y = MaxPool <kernel_shape = [3, 3], strides = [2, 2], ceil_mode = 1> (c)",
        "y = AveragePool <kernel_shape = [3, 3], pads = [1, 0, 1, 2], count_include_pad = 1> (c)",
        "f = Flatten(c) y = MatMul(f, w_dense)"}) {
    EXPECT_THAT(opNames(afterConv(nodes).result()), Not(Contains("onnx.Transpose"))) << nodes;
  }
}

TEST(ChannelsLast, ImagePortsMoveUnlessTheSourcesLayoutIsAsked) {
  const Graph moved = afterConv("y = Abs(c)").result();
  EXPECT_THAT(moved.shape(moved.inputs()[0].value), ElementsAre(2, 4, 6, 3));
  EXPECT_THAT(moved.shape(moved.outputs()[0].value), ElementsAre(2, 4, 6, 8));

  const Timeline kept = afterConv("y = Abs(c)", {.ioLayout = IoLayout::Source});
  EXPECT_THAT(opNames(kept.result()),
              ElementsAre("onnx.Transpose", "nn.Conv", "onnx.Abs", "onnx.Transpose"));
  EXPECT_THAT(declinedReasons(kept), ElementsAre(HasSubstr("forced by the input 'x'"),
                                                 HasSubstr("forced by the output 'y'")));
}

TEST(ChannelsLast, ARemainingTransposeNamesTheNodeThatForcedIt) {
  EXPECT_THAT(declinedReasons(afterConv("y = Reshape(c, rows)")),
              ElementsAre(HasSubstr("It is forced by 'y' (Reshape)")));
}

TEST(ChannelsLast, TheSourcesOwnTransposesCancel) {
  const Timeline timeline =
      convertChecked(R"(g (float[1,4,6,3] x, float[8,3,1,1] w_w) => (float[1,4,6,8] y) {
    t = Transpose <perm = [0, 3, 1, 2]> (x)
    c = Conv(t, w_w)
    y = Transpose <perm = [0, 2, 3, 1]> (c)
  })",
                     "channels-last", {});
  EXPECT_THAT(opNames(timeline.result()), ElementsAre("nn.Conv"));
}

TEST(ChannelsLast, SharedDenseWeightsAreNotReorderedForTheSmallestFile) {
  const Timeline timeline = afterConv(
      "f = Flatten(c) n = Neg(f) a = MatMul(f, w_dense) b = MatMul(n, w_dense) y = Mul(a, b)",
      {.sharedWeights = SharedWeights::Smallest});
  EXPECT_THAT(declinedReasons(timeline), Contains(StartsWith("a: 2 nodes share the weights")));
}

TEST(MergePool, LeavesAMaxPoolWhoseIndicesAreRead) {
  EXPECT_THAT(declinedReasons(afterConv("m, y = MaxPool <kernel_shape = [2, 2]> (c)")),
              Contains(StartsWith("m: Its indices are read")));
}

}  // namespace
}  // namespace lowerdeck::test
