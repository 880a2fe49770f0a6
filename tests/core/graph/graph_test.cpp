#include "core/graph/patch_builder.h"
#include "core/ops/onnx/onnx_op.h"
#include "tests/support/graphs.h"

namespace lowerdeck::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

Graph twoOutputs() {
  return liftOnnxText("g (float[2] x) => (float[2] a, float[2] b) { a = Abs(x) b = Neg(x) }");
}

Patch negatingOutput(const Graph& graph, size_t index) {
  PatchBuilder patch(graph, graph.outputs()[index]);
  patch.changeOutput(index, addOnnx(patch, "Neg", {graph.outputs()[index].value}));
  return *patch.finish(Claim::Edit, "").patch;
}

TEST(Graph, AdvancingLeavesEveryCopyAsItWas) {
  Graph graph = twoOutputs();
  std::vector<Graph> copies;
  for (int step = 0; step < 60; ++step) {
    if (step % 20 == 0) copies.push_back(graph);
    graph.advance(negatingOutput(graph, 0));
  }
  copies.push_back(graph);

  for (size_t i = 0; i < copies.size(); ++i) {
    must(validate(copies[i]));
    const std::vector<const Node*> order = copies[i].executionOrder();
    EXPECT_EQ(order.size(), 2 + 20 * i);
    EXPECT_THAT(copies[i].users(copies[i].outputs()[0].value), IsEmpty());
    EXPECT_EQ(std::ranges::count_if(
                  order, [&](const Node* node) { return copies[i].isOutput(node->output()); }),
              2);
  }
}

TEST(Graph, AStepHoldsOnlyThePortThatItChanges) {
  const Graph before = twoOutputs();
  const ValueId a = before.outputs()[0].value;
  const ValueId b = before.outputs()[1].value;
  PatchBuilder builder(before, before.outputs()[1]);
  builder.changeOutput(1, a);
  const Patch patch = *builder.finish(Claim::Edit, "").patch;

  const Graph after = before.apply(patch);

  EXPECT_FALSE(patch.outputs);
  EXPECT_EQ(patch.changedOutputs.size(), 1);
  EXPECT_THAT(after.outputsWith(a), testing::UnorderedElementsAre(0, 1));
  EXPECT_EQ(after.useCount(a), 2);
  EXPECT_FALSE(after.isOutput(b));
  EXPECT_THAT(opNames(after), ElementsAre("onnx.Abs"));
  EXPECT_THAT(before.outputsWith(b), ElementsAre(1));
}

}  // namespace
}  // namespace lowerdeck::test
