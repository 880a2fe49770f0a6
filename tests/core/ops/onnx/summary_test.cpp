#include <gtest/gtest.h>

#include <string>

#include "tests/support/graphs.h"

namespace lowerdeck::test {
namespace {

// Of the node y = `call`, which may read x and the constants.
std::string summaryOfCall(const std::string& call, const std::string& constants, int opset = 21) {
  const Graph graph = liftOnnxText(fmt::format(
      R"(<ir_version: 8, opset_import: ["" : {}]>
         g (float[1,2,8,8] x, float[12] w_long, uint8[1,2,8,8] q) => (float[1,2,8,8] z) <{}> {{
           y = {}
           z = Relu(x)
         }})",
      opset, constants, call));
  return graph.describe(nodeNamed(graph, "y")).summary;
}

TEST(OnnxSummary, ASliceReadsAsInNumPy) {
  const std::string constants =
      "int64[1] one = {1}, int64[1] two = {2}, int64[1] last = {-1},"
      "int64[1] most = {9223372036854775807}, int64[1] least = {-9223372036854775807}";

  EXPECT_EQ(summaryOfCall("Slice(x, one, most, two, two)", constants), "[:, :, 1::2]");
  EXPECT_EQ(summaryOfCall("Slice(x, last, least, last, last)", constants), "[:, :, :, ::-1]");
  EXPECT_EQ(summaryOfCall("Slice<starts = [0, 1], ends = [1, 2]>(x)", constants, 9), "[:1, 1:2]");
}

TEST(OnnxSummary, ALengthDoesNotReadAsAValue) {
  const std::string constants = "float[1,1,1,1] three = {3.0}";

  EXPECT_EQ(summaryOfCall("Add(w_long, w_long)", constants), "12 values; 12 values");
  EXPECT_EQ(summaryOfCall("Add(x, three)", constants), "3");
  EXPECT_EQ(summaryOfCall("Sub(three, x)", constants), "3 − x");
}

TEST(OnnxSummary, ConstantsHaveTheirNames) {
  const std::string constants =
      "float s = {0.5}, uint8 zero = {7}, float[2] scales = {0.5, 0.25},"
      "uint8[2,2,1,1] k = {1, 2, 3, 4}, int32[2] b = {1, 2}";

  EXPECT_EQ(summaryOfCall("Clip(x, s)", constants), "min 0.5");
  EXPECT_EQ(summaryOfCall("QuantizeLinear(x, s, zero)", constants), "scale 0.5, zero 7");
  EXPECT_EQ(summaryOfCall("DequantizeLinear<axis = 0>(k, scales)", constants), "2×2×1×1, 2 scales");
  EXPECT_EQ(summaryOfCall("QLinearConv(q, s, zero, k, s, zero, s, zero, b)", constants),
            "2×2×1×1, bias 2");
}

}  // namespace
}  // namespace lowerdeck::test
