#include "core/tflite/targets.h"
#include "tests/core/rules/lower/lowered.h"

namespace lowerdeck::test {
namespace {

using testing::Contains;
using testing::ElementsAre;

TEST(LowerMovement, MicroJoinsTenInputsAtATime) {
  const std::string model = R"(
    g (float[2] a, float[3] b) => (float[30] y) { y = Concat<axis = 0>(a,b,a,b,a,b,a,b,a,b,b,a) })";

  EXPECT_THAT(builtinNames(lowerText(model)), ElementsAre("CONCATENATION"));
  EXPECT_THAT(builtinNames(lowerText(model, tfl::micro())), Contains("CONCATENATION").Times(3));
}

TEST(LowerMovement, ASliceCanRunBackwardsToTheFirstElement) {
  const Timeline timeline = lowerText(R"(
    g (float[5] x) => (float[3] y)
      <int64[1] from = {-1}, int64[1] to = {-9}, int64[1] axes = {0}, int64[1] steps = {-2}> {
      y = Slice(x, from, to, axes, steps)
    })");

  EXPECT_THAT(runFloat(timeline.result(), {1, 2, 3, 4, 5}), ElementsAre(5, 3, 1));
}

TEST(LowerMovement, ATransposeOfTooManyAxesIsDoneInParts) {
  const Timeline timeline = lowerText(R"(
    g (float[2,3,2,3,2,3] x) => (float[3,2,3,2,3,2] y) { y = Transpose<perm = [5,4,3,2,1,0]>(x) })",
                                      tfl::micro());

  for (const Node* node : timeline.result().nodes()) {
    if (node->op.name() == "tfl.TRANSPOSE") {
      EXPECT_EQ(timeline.result().type(node->output()).rank(), 3);
    }
  }
}

TEST(LowerMovement, EveryOutputGetsATensorOfItsOwn) {
  const Timeline timeline = lowerText(R"(
    g (float[2] x) => (float[2] same, float[2] first, float[2] second, float[2] fixed)
      <float[2] c = {1.0, 2.0}> {
      same = Identity(x)
      first = Tanh(x)
      second = Identity(first)
      fixed = Identity(c)
    })");

  const Graph& graph = timeline.result();
  EXPECT_THAT(builtinNames(timeline), Contains("RESHAPE").Times(3));
  for (const Port& port : graph.outputs())
    EXPECT_NE(graph.producer(port.value), nullptr) << port.name;
  EXPECT_NE(graph.outputs()[1].value, graph.outputs()[2].value);
}

TEST(LowerMovement, NegativeIndicesCountFromTheEnd) {
  const Timeline timeline = lowerText(R"(
    g (float[4] x) => (float[3] y) <int64[3] at = {-1, 0, -3}> { y = Gather(x, at) })");

  const Graph& graph = timeline.result();
  EXPECT_THAT(graph.constant(nodeNamed(graph, "y").input(1)).load().toInts(), ElementsAre(3, 0, 1));
}

TEST(LowerMovement, ScatterTakesEachRowFromTheDataOrTheUpdates) {
  const Timeline timeline = lowerText(R"(
    g (float[6] x) => (float[6] y) <int64[2,1] at = {2, 3}, float[2] new = {8.0, 9.0}> {
      y = ScatterND(x, at, new)
    })");

  EXPECT_THAT(runFloat(timeline.result(), {1, 2, 3, 4, 5, 6}), ElementsAre(1, 2, 8, 9, 5, 6));
}

TEST(LowerMovement, ScatterAddsUpRepeatedIndices) {
  const Timeline timeline = lowerText(R"(
    g (float[3] x) => (float[4] y) <float[4] zeros = {0, 0, 0, 0}, int64[3,1] at = {-1, 1, 3}> {
      y = ScatterND<reduction = "add">(zeros, at, x)
    })");

  EXPECT_THAT(runFloat(timeline.result(), {1, 2, 4}), ElementsAre(0, 2, 0, 5));
}

TEST(LowerMovement, MicroCannotScatterAtRunTimeIndices) {
  const std::string model = R"(
    g (float[6] x, int64[2,1] at, float[2] new) => (float[6] y) { y = ScatterND(x, at, new) })";

  EXPECT_THAT(blockersOf(model), testing::IsEmpty());
  EXPECT_THAT(blockersOf(model, tfl::micro()),
              ElementsAre(testing::HasSubstr("only known at run time")));
}

TEST(LowerMovement, EinsumIsOneBatchedProduct) {
  const Timeline timeline = lowerText(R"(
    g (float[2,5,3,4] q, float[2,6,3,4] k) => (float[2,3,5,6] y) {
      y = Einsum<equation = "bqhd,bkhd->bhqk">(q, k)
    })");

  EXPECT_THAT(builtinNames(timeline), ElementsAre("RESHAPE", "RESHAPE", "BATCH_MATMUL", "RESHAPE"));
}

}  // namespace

}  // namespace lowerdeck::test
