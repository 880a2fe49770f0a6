#include "core/rewrite/lineage.h"
#include "tests/support/passes.h"

namespace lowerdeck::test {
namespace {

using testing::ElementsAre;

TEST(Timeline, GivesEveryStateAcrossCheckpoints) {
  constexpr int kCount = 600;
  std::string text = "g (float[1] v0) => (float[1] y) {";
  for (int i = 0; i < kCount; ++i) text += fmt::format("v{} = Identity(v{})\n", i + 1, i);
  const Timeline timeline =
      convertUntil(liftOnnxText(text + fmt::format("y = Neg(v{}) }}", kCount)), "tidy");

  ASSERT_EQ(timeline.stepCount(), kCount);
  for (const int64_t steps : {0, 1, 255, 256, 257, 511, 512, 513, 599, 600}) {
    const Graph graph = timeline.graphAt(steps);
    must(validate(graph));
    EXPECT_EQ(graph.nodeCount(), kCount + 1 - steps);
    EXPECT_EQ(graph.executionOrder()[0]->name,
              steps == kCount ? "y" : fmt::format("v{}", steps + 1));
  }
}

class Lineage : public testing::Test {
 protected:
  const Timeline timeline_ = convertUntil(liftOnnxText(R"(
    g (float[1,2,3,4] x, float[2,2,1,1] w_w, float[2] p_p) => (float[1,2,3,4] y) {
      conv = Conv(x, w_w)
      norm = BatchNormalization(conv, p_p, p_p, p_p, p_p)
      y = Relu(norm)
    })"),
                                          "channels-last", {});
  const Node& layer_ = nodeNamed(timeline_.result(), "conv");
};

TEST_F(Lineage, AFusedLayerKnowsItsSourceNodesAndTheyKnowIt) {
  EXPECT_THAT(sourceNamesOf(timeline_, layer_), ElementsAre("conv", "norm", "y"));
  EXPECT_THAT(counterpartsIn(timeline_.result(), nodeNamed(timeline_.source(), "norm")),
              ElementsAre(layer_.id));
}

TEST_F(Lineage, ListsTheStepsThatChangedANodeWithTheirPasses) {
  std::vector<std::string_view> passes;
  for (const int64_t step : timeline_.stepsTouching(layer_.id))
    passes.push_back(timeline_.passOf(step).info.name);
  EXPECT_THAT(passes, ElementsAre("merge-convolutions", "fuse", "fuse", "channels-last"));
}

TEST_F(Lineage, AChannelLastValueLeadsBackToTheSources) {
  const std::optional<Derivation> trace = traceTo(timeline_, layer_.output(), timeline_.source());
  ASSERT_TRUE(trace);
  EXPECT_EQ(timeline_.source().value(trace->from).name, "y");
  EXPECT_THAT(trace->permutation, ElementsAre(0, 2, 3, 1));
}

}  // namespace
}  // namespace lowerdeck::test
