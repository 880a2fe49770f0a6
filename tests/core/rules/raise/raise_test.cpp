#include "core/raise/raise.h"

#include "tests/support/graphs.h"

namespace lowerdeck::test {
namespace {

// Lowers to channel-last ports and operators, and raises that again.
Graph channelFirstAgain(const Graph& source) {
  return must(raised(convertUntil(source, "lower", {}).result()));
}

void expectSameAsSource(const Graph& source, const Graph& spelled) {
  const Shape& shape = source.shape(source.inputs()[0].value);
  EXPECT_EQ(spelled.shape(spelled.inputs()[0].value), shape);
  EXPECT_EQ(spelled.shape(spelled.outputs()[0].value), source.shape(source.outputs()[0].value));
  const std::vector<float> input = seededFloats(shape, 1).toFloats();
  EXPECT_THAT(runFloat(spelled, input),
              testing::Pointwise(testing::FloatNear(1e-4F), runFloat(source, input)));
}

TEST(Raise, OperatorsBetweenLayersNeedNoTranspose) {
  const Graph source = liftOnnxText(R"(
    g (float[1,2,5,6] x, float[3,2,1,1] w_a, float[3,1,1] w_slopes, float[2,6,1,1] w_b)
        => (float[1,2,6,6] y)
      <int64[8] pads = {0,0,1,0,0,0,0,2}, int64[1] from = {1}, int64[1] to = {7}, int64[1] axis = {3}> {
      a = Conv(x, w_a)
      bent = PRelu(a, w_slopes)
      mean = GlobalAveragePool(bent)
      gated = Mul(bent, mean)
      both = Concat<axis = 1>(gated, a)
      padded = Pad<mode = "reflect">(both, pads)
      cut = Slice(padded, from, to, axis)
      b = Conv(cut, w_b)
      y = Softmax<axis = 1>(b)
    })");

  const Graph spelled = channelFirstAgain(source);

  EXPECT_THAT(opNames(spelled), testing::Not(testing::Contains("onnx.Transpose")));
  expectSameAsSource(source, spelled);
}

TEST(Raise, FlatteningStillReadsTheElementsInItsOrder) {
  const Graph source = liftOnnxText(R"(
    g (float[1,2,3,4] x, float[3,2,1,1] w_a, float[36,2] w_b) => (float[1,2] y) {
      a = Conv(x, w_a)
      flat = Flatten(a)
      y = MatMul(flat, w_b)
    })");

  expectSameAsSource(source, channelFirstAgain(source));
}

}  // namespace
}  // namespace lowerdeck::test
