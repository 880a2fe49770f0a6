#include "core/graph/patch_builder.h"
#include "core/ops/onnx/onnx_op.h"
#include "tests/support/graphs.h"

namespace lowerdeck::test {
namespace {

using testing::ElementsAre;
using testing::StartsWith;

Graph absThenNeg() {
  return liftOnnxText(R"(g (float[2,3] x) => (float[?,?] y) {
    a = Abs(x)
    n = Neg(a)
    y = Relu(n)
  })");
}

TEST(PatchBuilder, RemovesWhatIsNoLongerReadAndLeavesTheOldGraphAlone) {
  const Graph before = absThenNeg();
  const Node& neg = nodeNamed(before, "n");
  PatchBuilder patch(before, neg);
  addOnnx(patch, "Exp", {before.inputs()[0].value});  // Nothing reads it.
  patch.replace(neg.output(), addOnnx(patch, "Sin", {before.inputs()[0].value}));

  const Graph after = before.apply(*patch.finish(Claim::Edit, "").patch);

  must(validate(after));
  EXPECT_THAT(opNames(before), ElementsAre("onnx.Abs", "onnx.Neg", "onnx.Relu"));
  EXPECT_THAT(opNames(after), ElementsAre("onnx.Sin", "onnx.Relu"));
  const Node& successor = after.node(neg.id);
  EXPECT_EQ(successor.name, "n");
  EXPECT_EQ(successor.output(), neg.output());
  EXPECT_THAT(successor.sources, ElementsAre(nodeNamed(before, "a").id, neg.id));
  EXPECT_EQ(after.findValue(neg.input(0)), nullptr);
}

TEST(PatchBuilder, CarriesANewShapeDownstream) {
  const Graph before = absThenNeg();
  const Node& abs = nodeNamed(before, "a");
  PatchBuilder patch(before, abs);
  patch.replace(abs.output(), addTranspose(patch, abs.input(0), {1, 0}));

  const Graph after = before.apply(*patch.finish(Claim::Edit, "").patch);

  EXPECT_THAT(after.shape(after.outputs()[0].value), ElementsAre(3, 2));
}

TEST(PatchBuilder, AnOperatorRefusesOperandsThatDoNotFit) {
  const Graph graph = absThenNeg();
  PatchBuilder patch(graph, nodeNamed(graph, "a"));
  const ValueId five = patch.constant(seededFloats({5}, 1));
  EXPECT_THROW(addOnnx(patch, "Add", {graph.inputs()[0].value, five}), OperandError);
}

TEST(Validate, NamesTheReaderOfAValueThatLostItsSource) {
  const Graph graph = absThenNeg();
  const Patch patch{.removed = {graph.shareNode(nodeNamed(graph, "a").id)}};
  EXPECT_THAT(errorOf(validate(graph.apply(patch))), StartsWith("node 'n' reads 'a'"));
}

TEST(ExtractRegion, MakesInputsOfWhatComesFromOutside) {
  const Graph graph = absThenNeg();
  const Node& neg = nodeNamed(graph, "n");
  const Graph region = extractRegion(graph, {&neg.id, 1}, neg.outputs);
  EXPECT_THAT(runFloat(region, {1, -2, 3, -4, 5, -6}), ElementsAre(-1, 2, -3, 4, -5, 6));
}

}  // namespace
}  // namespace lowerdeck::test
