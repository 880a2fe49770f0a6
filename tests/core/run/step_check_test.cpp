#include "core/run/checks/step_check.h"
#include <set>
#include "core/graph/patch_builder.h"
#include "core/ops/onnx/onnx_op.h"
#include "core/rewrite/rewriter.h"
#include "tests/support/graphs.h"

namespace lowerdeck::test {
namespace {

using testing::HasSubstr;

using Respell = std::function<ValueId(PatchBuilder&, const Node&)>;

// Three steps, one for each node: the middle one is `respell`, and the others change nothing.
Timeline withMiddleStep(const Respell& respell, Claim claim = Claim::Exact,
                        const std::string& middle = "Relu(a)") {
  Timeline timeline(liftOnnxText("g (float[4,8] x) => (float[4,8] y) { a = Neg(x) b = " + middle +
                                 " y = Tanh(b) }"));
  const Task task;
  Rewriter rewriter(timeline, {"test", "Test", "Test"}, task);
  std::set<NodeId> done;
  const auto rule = [&](const Graph& graph, const Node& node) {
    if (!done.insert(node.id).second || node.name.size() > 1) return noMatch();
    PatchBuilder patch(graph, node);
    const bool isMiddle = node.name == "b";
    patch.replace(node.output(),
                  isMiddle ? respell(patch, node) : patch.rewrite(node.op, node.inputs));
    return patch.finish(isMiddle ? claim : Claim::Exact, "");
  };
  must(rewriter.run({{{"under-test"}, rule}}));
  return timeline;
}

Respell asOperator(const std::string& type) {
  return [type](PatchBuilder& patch, const Node& node) {
    return addOnnx(patch, type, {node.input(0)});
  };
}

Respell timesConstant(double factor) {
  return [factor](PatchBuilder& patch, const Node& node) {
    return addOnnx(patch, "Mul", {patch.add(node.op, node.inputs), patch.scalar(factor)});
  };
}

Verdict middleVerdict(const Timeline& timeline) { return checkStep(timeline, 1).verdict; }

TEST(StepCheck, NamesTheVeryStepOfAWrongRule) {
  const Timeline timeline = withMiddleStep(asOperator("Abs"));

  const std::vector<StepCheck> checks = must(checkSteps(timeline, {}, {}));

  ASSERT_EQ(checks.size(), 3);
  EXPECT_EQ(checks[0].verdict, Verdict::Passed);
  EXPECT_EQ(checks[1].verdict, Verdict::Failed);
  EXPECT_EQ(checks[2].verdict, Verdict::Passed);
  EXPECT_EQ(timeline.step(1).patch.subject, "b");
  EXPECT_THAT(checks[1].detail, HasSubstr("The result changes by up to"));
}

TEST(StepCheck, AllowsATenThousandthOfTheLargestValue) {
  EXPECT_EQ(middleVerdict(withMiddleStep(timesConstant(1.00005))), Verdict::Passed);
  EXPECT_EQ(middleVerdict(withMiddleStep(timesConstant(1.0002))), Verdict::Failed);
}

TEST(StepCheck, FailsOnANewNanOrAnotherShape) {
  EXPECT_EQ(middleVerdict(withMiddleStep(asOperator("Sqrt"))), Verdict::Failed);
  EXPECT_EQ(checkStep(withMiddleStep(asOperator("Transpose")), 1).detail,
            "The shape changes from 4×8 to 8×4.");
}

TEST(StepCheck, FindsInputsThatTheOperatorAccepts) {
  EXPECT_EQ(middleVerdict(withMiddleStep(timesConstant(1), Claim::Exact, "Log(a)")),
            Verdict::Passed);
  EXPECT_EQ(middleVerdict(withMiddleStep(timesConstant(2), Claim::Exact, "Log(a)")),
            Verdict::Failed);
}

TEST(StepCheck, IsUncheckedWhenTheResultBeforeIsNotFinite) {
  const StepCheck check = checkStep(withMiddleStep(timesConstant(1), Claim::Exact, "Acosh(a)"), 1);
  EXPECT_EQ(check.verdict, Verdict::Unchecked);
  EXPECT_EQ(check.detail, "The result before the step is not finite.");
}

TEST(StepCheck, PrefersCapturedActivations) {
  const Timeline timeline = withMiddleStep(timesConstant(1), Claim::Exact, "Acosh(a)");
  const Captured captured{
      {nodeNamed(timeline.source(), "a").output(), seededFloats({4, 8}, 1, 2, 3)}};
  const StepCheck check = checkStep(timeline, 1, captured);
  EXPECT_EQ(check.verdict, Verdict::Passed);
  EXPECT_THAT(check.detail, HasSubstr("the first sample"));
}

TEST(StepCheck, ALossyStepReportsItsErrorAndAnEditIsNotJudged) {
  const StepCheck check = checkStep(withMiddleStep(timesConstant(1.1), Claim::Lossy), 1);
  EXPECT_EQ(check.verdict, Verdict::Lossy);
  EXPECT_NEAR(check.sqnrDb, 20, 1e-3);
  EXPECT_EQ(middleVerdict(withMiddleStep(timesConstant(2), Claim::Edit)), Verdict::Unchecked);
}

}  // namespace
}  // namespace lowerdeck::test
