#include "core/quant/node_cost.h"

#include <gtest/gtest.h>

#include "tests/support/graphs.h"

namespace lowerdeck::test {
namespace {

NodeCost totalOf(const Graph& graph) {
  NodeCost total;
  for (const Node* node : graph.nodes()) {
    const NodeCost cost = costOf(graph, *node, graph.describe(*node));
    total.multiplyAdds += cost.multiplyAdds;
    total.weightBytes += cost.weightBytes;
  }
  return total;
}

TEST(NodeCost, MultiplyAddsAreTheSameInEveryState) {
  const Timeline timeline = convertUntil(liftOnnxText(R"(
    g (float[1,4,5,5] x, float[4,1,3,3] w_depth, float[4,2,2,2] w_up, float[6,7] w_dense)
      => (float[1,2,6,7] y) {
      depth = Conv<group = 4>(x, w_depth)
      up = ConvTranspose<strides = [2, 2]>(depth, w_up)
      y = MatMul(up, w_dense)
    })"),
                                         "lower");

  // 9 pixels × 36 weights, 9 pixels × 32 weights, and 12 rows × 42 weights.
  for (int64_t state = 0; state <= timeline.stepCount(); ++state) {
    EXPECT_EQ(totalOf(timeline.graphAt(state)).multiplyAdds, 324 + 288 + 504) << state;
  }
  EXPECT_EQ(totalOf(timeline.source()).weightBytes, 4 * (36 + 32 + 42));
}

TEST(NodeCost, ARecurrentLayerUsesItsMatricesAtEachStep) {
  const Graph graph = liftOnnxText(R"(
    g (float[5,1,3] x, float[1,6,3] w_in, float[1,6,2] w_back) => (float[5,1,1,2] y) {
      y = GRU<hidden_size = 2>(x, w_in, w_back)
    })");

  EXPECT_EQ(totalOf(graph).multiplyAdds, 5 * (18 + 12));
}

TEST(NodeCost, AFreeBatchIsOneAndAShapeIsNoWeight) {
  const Graph graph = liftOnnxText(R"(
    g (float[N,3] x, float[3,4] w_dense) => (float[M,2] y) <int64[2] shape = {-1, 2}> {
      dense = MatMul(x, w_dense)
      y = Reshape(dense, shape)
    })");

  EXPECT_EQ(totalOf(graph).multiplyAdds, 12);
  EXPECT_EQ(totalOf(graph).weightBytes, 48);
}

}  // namespace
}  // namespace lowerdeck::test
