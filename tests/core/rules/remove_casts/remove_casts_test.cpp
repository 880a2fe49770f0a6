#include "tests/support/passes.h"

namespace lowerdeck::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

Timeline castThereAndBack(const std::string& type, int via, int back) {
  return convertChecked(
      fmt::format(
          "g ({0}[64] x) => ({0}[64] y) {{ a = Cast <to = {1}> (x) y = Cast <to = {2}> (a) }}",
          type, via, back),
      "remove-casts");
}

TEST(RemoveCasts, RemovesWhatChangesNothing) {
  EXPECT_THAT(opNames(castThereAndBack("float", 1, 1).result()), IsEmpty());
  EXPECT_THAT(opNames(castThereAndBack("float", 11, 1).result()), IsEmpty());  // float64
  EXPECT_THAT(opNames(castThereAndBack("int32", 7, 6).result()), IsEmpty());   // int64
  EXPECT_THAT(opNames(castThereAndBack("bool", 1, 9).result()), IsEmpty());
}

TEST(RemoveCasts, KeepsWhatRoundsOrTruncates) {
  for (const Timeline& timeline :
       {castThereAndBack("float", 6, 1), castThereAndBack("float", 10, 1),
        castThereAndBack("int32", 1, 6), castThereAndBack("int8", 4, 3)}) {
    EXPECT_THAT(opNames(timeline.result()), ElementsAre("onnx.Cast", "onnx.Cast"));
    EXPECT_THAT(declinedReasons(timeline),
                ElementsAre(StartsWith("a: It changes"), HasSubstr("that rounds or truncates")));
  }
}

TEST(RemoveCasts, CastLikeGoesOrBecomesACast) {
  const Graph result = convertChecked(R"(g (float[2] x) => (int32[2] y) <int32 like = {0}> {
    a = CastLike(x, x)
    y = CastLike(a, like)
  })",
                                      "remove-casts")
                           .result();
  EXPECT_THAT(opNames(result), ElementsAre("onnx.Cast"));
  EXPECT_THAT(runFloat(result, {1.7F, -1.7F}), ElementsAre(1, -1));
}

TEST(RemoveCasts, ReachesIntoNestedBodies) {
  const Graph result =
      convertChecked(R"(g (float[2] x, bool c) => (float[2] y) <int64 turns = {3}, bool go = {1}> {
    y = Loop(turns, go, x) <body = b (int64 i, bool again, float[2] v) => (bool more, float[2] next) {
      more = Cast <to = 9> (again)
      step = CastLike(i, x)
      moved = If(c) <then_branch = t () => (float[2] p) { same = Cast <to = 1> (v) p = Neg(same) },
                     else_branch = e () => (float[2] q) { q = Cast <to = 1> (v) }>
      next = Add(moved, step)
    }>
  })",
                     "remove-casts", {.expands = false})
          .result();

  const Graph& body = *nodeNamed(result, "y").bodies[0].graph;
  EXPECT_THAT(opNames(body), ElementsAre("onnx.Cast", "onnx.If", "onnx.Add"));
  EXPECT_THAT(opNames(*nodeNamed(body, "moved").bodies[0].graph), ElementsAre("onnx.Neg"));
  EXPECT_THAT(opNames(*nodeNamed(body, "moved").bodies[1].graph), IsEmpty());
}

TEST(RemoveCasts, LeavesACastWhoseInputTypeIsUnknown) {
  EXPECT_THAT(nearMisses(R"(<ir_version: 10, opset_import: ["" : 21, "acme" : 1]>
    g (float[2] x) => (float[2] y) { a = acme.Mystery(x) y = Cast <to = 1> (a) })",
                         "remove-casts"),
              Contains("y: The element type of its input is not known."));
}

TEST(RemoveCasts, Float16ArithmeticMovesToFloat32WithCastsOnlyAtItsEnds) {
  const Graph source = liftOnnxText(R"(g (float16[2] x, float16[2] w_c) => (float16[2] y) {
    a = Add(x, w_c)
    b = Mul(a, x)
    y = Sub(b, a)
  })");
  EXPECT_THAT(opNames(convertUntil(source, "remove-casts").result()),
              ElementsAre("onnx.Cast", "onnx.Add", "onnx.Mul", "onnx.Sub", "onnx.Cast"));
  EXPECT_THAT(opNames(convertUntil(source, "channels-last").result()),
              ElementsAre("onnx.Add", "onnx.Mul", "onnx.Sub"));
}

}  // namespace
}  // namespace lowerdeck::test
