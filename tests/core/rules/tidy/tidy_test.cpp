#include "tests/support/passes.h"

namespace lowerdeck::test {
namespace {

using testing::ElementsAre;
using testing::StartsWith;

TEST(Tidy, RemovesDeadNodesAndIdentities) {
  const Timeline timeline = convertChecked(R"(g (float[2,3] x) => (float[2,3] y)
      <int64[2] same = {2, 3}, int64[4] none = {0, 0, 0, 0}> {
    dead = Exp(x)
    deader = Neg(dead)
    a = Dropout(x)
    b = Reshape(a, same)
    c = Pad(b, none)
    d = Transpose <perm = [0, 1]> (c)
    y = Abs(d)
  })",
                                           "tidy");
  EXPECT_THAT(opNames(timeline.result()), ElementsAre("onnx.Abs"));
}

TEST(Tidy, KeepsMovesThatOnlyKeepTheShape) {
  const Timeline timeline = convertChecked(R"(g (float[3,3] x) => (float[3,3] y)
      <int64[4] shift = {1, 0, -1, 0}, int64[1] back = {-1}, int64[1] far = {-9}> {
    a = Pad(x, shift)
    b = Slice(a, back, far, back, back)
    y = Transpose(b)
  })",
                                           "tidy");
  EXPECT_EQ(timeline.stepCount(), 0);
}

TEST(Tidy, FoldsShapeArithmeticOnceTheInputIsFixed) {
  const char* text =
      R"(g (float[N,T,4] x) => (float[?,?] y) <int64[1] zero = {0}, int64[1] rest = {-1}> {
    s = Shape(x)
    n = Gather(s, zero)
    target = Concat <axis = 0> (n, rest)
    y = Reshape(x, target)
  })";
  const Graph fixed = convertChecked(text, "tidy", {.inputShapes = {{"x", {3, 2, 4}}}}).result();

  EXPECT_THAT(opNames(fixed), ElementsAre("onnx.Reshape"));
  EXPECT_THAT(fixed.shape(fixed.outputs()[0].value), ElementsAre(3, 8));
  EXPECT_THAT(nearMisses("g (float[N,T,4] x) => (int64[3] s) { s = Shape(x) }", "tidy"),
              ElementsAre("s: 'x' is float32 1×?×4; its shape is not fixed."));
}

TEST(Tidy, ABatchHasOneSizeWhereverItsNameAppears) {
  const Graph source = liftOnnxText(
      "g (float[B,4] x, float[2,B,4] state) => (float[2,B,4] y) { y = Add(x, state) }");
  const auto stateShape = [&](const PassOptions& options) {
    const Graph result = convertUntil(source, "tidy", options).result();
    return result.shape(result.inputs()[1].value);
  };
  EXPECT_THAT(stateShape({}), ElementsAre(2, 1, 4));
  EXPECT_THAT(stateShape({.inputShapes = {{"x", {3, 4}}}}), ElementsAre(2, 3, 4));
}

TEST(Tidy, InlinesAnIfOnceItsConditionIsKnown) {
  const char* text = R"(g (float[2] x, bool c) => (float[2] y) {
    y = If(c) <then_branch = t () => (float[2] n) { n = Neg(x) },
               else_branch = e () => (float[2] a) { a = Abs(x) }>
  })";
  const auto with = [&](double c) {
    return convertUntil(liftOnnxText(text), "tidy", {.inputValues = {{"c", c}}}).result();
  };

  EXPECT_THAT(opNames(with(1)), ElementsAre("onnx.Neg"));
  EXPECT_THAT(runFloat(with(0), {1, -2}), ElementsAre(1, 2));
  EXPECT_THAT(nearMisses(text, "tidy"),
              ElementsAre(StartsWith("y: Its condition is only known at run time")));
}

TEST(Tidy, SaysWhatItWillNotFold) {
  EXPECT_THAT(nearMisses(R"(g (float[1] x) => (int64[1] q, float[?] big, float[1] d)
      <int64[1] one = {1}, int64[1] zero = {0}, int64[1] huge = {1000000000}, float ratio = {0.5}, bool training = {1}> {
    q = Div(one, zero)
    big = ConstantOfShape(huge)
    d = Dropout(x, ratio, training)
  })",
                         "tidy"),
              ElementsAre("q: It divides an integer by zero.", "big: Folding it would add 3.73 GB.",
                          StartsWith("d: It may run in training mode")));
}

TEST(Tidy, RefusesANodeThatBreaksItsSignature) {
  const auto refusalOf = [](const std::string& node) {
    return firstRefusal("g (float[2] x, float[3] z) => (float[] y) { y = " + node + " }");
  };
  EXPECT_EQ(refusalOf("Add(x)"), "y: Add lacks its input 'B'.");
  EXPECT_THAT(refusalOf("Add(x, z)"), StartsWith("y: Incompatible dimensions"));
  EXPECT_THAT(refusalOf("Softmax <axis = \"last\"> (x)"),
              StartsWith("y: The attribute 'axis' is STRING"));
}

}  // namespace
}  // namespace lowerdeck::test
