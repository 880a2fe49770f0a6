#include "core/run/float/float_engine.h"
#include "core/run/float/runtime_session.h"
#include "tests/support/graphs.h"

namespace lowerdeck::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(FloatEngine, GivesAnyValueOfTheGraph) {
  const Graph graph = liftOnnxText("g (float[2] x) => (float[2] y) { a = Neg(x) y = Relu(a) }");
  const ValueId inner = nodeNamed(graph, "a").output();
  const Engine engine = must(floatEngine(graph, {inner, graph.inputs()[0].value, inner}));

  const std::vector<Tensor> values = must(engine.run(std::array{Tensor::list<float>({1, -2})}));

  EXPECT_THAT(values[0].toFloats(), ElementsAre(-1, 2));
  EXPECT_THAT(values[1].toFloats(), ElementsAre(1, -2));
  EXPECT_THAT(values[2].toFloats(), ElementsAre(-1, 2));
  EXPECT_THAT(errorOf(engine.run(std::array{Tensor::list<float>({1})})),
              HasSubstr("cannot run it"));
}

TEST(FloatEngine, ALongLoweredGraphGivesEveryValueInOneRun) {
  std::string nodes = "v0 = Neg(x)\n";
  for (int i = 1; i <= 900; ++i) nodes += fmt::format("v{} = Add(v{}, x)\n", i, i - 1);
  const Graph graph =
      convertUntil(liftOnnxText("g (float[1,2] x) => (float[1,2] v900) {" + nodes + "}"), "lower")
          .result();
  const Tensor x = Tensor::of<float>({1, 2}, {1, -2});

  const Engine engine = must(
      floatEngine(graph, {nodeNamed(graph, "v900").output(), nodeNamed(graph, "v501").output()},
                  FloatMode::Fast));
  const std::vector<Tensor> values = must(engine.run({&x, 1}));

  EXPECT_THAT(values[0].toFloats(), testing::ElementsAre(899, -1798));
  EXPECT_THAT(values[1].toFloats(), testing::ElementsAre(500, -1000));
}

TEST(FloatEngine, WeightsThatAreFedInPlaceGiveTheSameResults) {
  const Graph graph = liftOnnxText(
      "g (float[1,200] x, float[200,100] w_a) => (float[1,100] y) { y = MatMul(x, w_a) }");
  const Tensor x = seededFloats({1, 200}, 1);
  const RuntimeSession session =
      must(RuntimeSession::load(graph, {graph.outputs()[0].value}, {.packsWeights = false}));

  EXPECT_THAT(must(session.run({&x, 1}))[0].toFloats(),
              testing::Pointwise(testing::FloatNear(1e-4F), runFloat(graph, x.toFloats())));
}

TEST(FloatEngine, TheOptimizerLeavesZeroPaddingBeforeAMaxPool) {
  const Graph graph = liftOnnxText(R"(
    g (float[1,1,1,2] x) => (float[1,1,1,2] y) <int64[8] pads = {0, 0, 0, 1, 0, 0, 0, 0}> {
      padded = Pad(x, pads)
      y = MaxPool<kernel_shape = [1, 2]>(padded)
    })");
  const Tensor x = Tensor::of<float>({1, 1, 1, 2}, {-3, -5});

  const Engine engine = must(floatEngine(graph, {graph.outputs()[0].value}, FloatMode::Fast));

  EXPECT_THAT(must(engine.run({&x, 1}))[0].toFloats(), testing::ElementsAre(0, -3));
}

}  // namespace
}  // namespace lowerdeck::test
