#include "tests/core/rules/lower/lowered.h"

namespace lowerdeck::test {
namespace {

using testing::ElementsAre;

// `body` computes `out` from the int8 tensors `a` (scale 0.05) and `b` (0.1). It gets scale 0.02.
Timeline lowerBetweenScales(const std::string& body) {
  return convertUntil(liftOnnxText(R"(
    g (float[2,4] x, float[2,4] z) => (float[R,C] y)
      <float sa = {0.05}, float sb = {0.1}, float so = {0.02}, int8 zero = {0}> {
      qa = QuantizeLinear(x, sa, zero)
      a = DequantizeLinear(qa, sa, zero)
      qb = QuantizeLinear(z, sb, zero)
      b = DequantizeLinear(qb, sb, zero)
      )" + body + R"(
      qo = QuantizeLinear(out, so, zero)
      y = DequantizeLinear(qo, so, zero)
    })"),
                      "lower");
}

QuantParams quantOfInput(const Graph& graph, const Node& node, size_t index) {
  return graph.type(node.input(index)).quant.value();
}

TEST(MatchGivenScales, AKernelThatRescalesKeepsThemAll) {
  const Timeline timeline = lowerBetweenScales("out = Add(a, b)");

  EXPECT_THAT(builtinNames(timeline), ElementsAre("QUANTIZE", "QUANTIZE", "ADD", "DEQUANTIZE"));
}

TEST(MatchGivenScales, AFixedOutputScaleIsFollowedByQuantize) {
  const Timeline timeline = lowerBetweenScales("out = Sigmoid(a)");

  EXPECT_THAT(builtinNames(timeline),
              ElementsAre("QUANTIZE", "LOGISTIC", "QUANTIZE", "DEQUANTIZE"));
  const Graph& graph = timeline.result();
  EXPECT_EQ(graph.type(nodeNamed(graph, "out").output()).quant,
            (QuantParams{{1.0F / 256}, {-128}}));
}

TEST(MatchGivenScales, AConcatenationGetsItsInputsInItsOwnScale) {
  const Timeline timeline = lowerBetweenScales("out = Concat<axis = 0>(a, b)");

  const Graph& graph = timeline.result();
  const Node& concat = nodeNamed(graph, "out");
  EXPECT_EQ(quantOfInput(graph, concat, 0).scale(), 0.02F);
  EXPECT_EQ(quantOfInput(graph, concat, 1).scale(), 0.02F);
  expectSameResults(timeline);
}

TEST(MatchGivenScales, WhatHasNoIntegerKernelComputesInFloat) {
  const Timeline timeline = lowerBetweenScales("out = Sin(a)");

  EXPECT_THAT(builtinNames(timeline),
              ElementsAre("QUANTIZE", "DEQUANTIZE", "SIN", "QUANTIZE", "DEQUANTIZE"));
  expectSameResults(timeline);
}

}  // namespace
}  // namespace lowerdeck::test
