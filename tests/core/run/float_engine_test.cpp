#include "core/run/float_engine.h"
#include "tests/support/graphs.h"

namespace lowerdeck::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(FloatEngine, GivesAnyValueOfTheGraph) {
  const Graph graph = liftOnnxText("g (float[2] x) => (float[2] y) { a = Neg(x) y = Relu(a) }");
  const ValueId inner = nodeNamed(graph, "a").output();
  const FloatEngine engine =
      must(FloatEngine::create(graph, {inner, graph.inputs()[0].value, inner}));

  const std::vector<Tensor> values = must(engine.run(std::array{Tensor::list<float>({1, -2})}));

  EXPECT_THAT(values[0].toFloats(), ElementsAre(-1, 2));
  EXPECT_THAT(values[1].toFloats(), ElementsAre(1, -2));
  EXPECT_THAT(values[2].toFloats(), ElementsAre(-1, 2));
  EXPECT_THAT(errorOf(engine.run(std::array{Tensor::list<float>({1})})),
              HasSubstr("cannot run it"));
}

}  // namespace
}  // namespace lowerdeck::test
