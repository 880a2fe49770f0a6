#include "core/rewrite/rewriter.h"
#include "core/graph/patch_builder.h"
#include "tests/support/graphs.h"

namespace lowerdeck::test {
namespace {

using testing::ElementsAre;

class Rewriting : public testing::Test {
 protected:
  Timeline timeline_{liftOnnxText("g (float[1] x) => (float[1] y) { a = Abs(x) y = Neg(a) }")};
  std::stop_source stop_;
  Task task_{.stop = stop_.get_token()};
  Rewriter rewriter_{timeline_, {"test", "Test", "Test"}, task_};
};

TEST_F(Rewriting, KeepsOnlyTheNearMissesOfNodesThatStay) {
  const auto declines = [](const Graph&, const Node&) { return decline("Not today."); };
  const auto removesAbs = [](const Graph& graph, const Node& node) {
    if (node.name != "a") return noMatch();
    PatchBuilder patch(graph, node);
    patch.replace(node.output(), node.input(0));
    return patch.finish(Claim::Edit, "");
  };

  must(rewriter_.run({{{"declines"}, declines}, {{"removes"}, removesAbs}}));
  rewriter_.finish();

  EXPECT_THAT(declinedReasons(timeline_), ElementsAre("y: Not today."));
}

TEST_F(Rewriting, ARuleThatNeverSettlesIsAnInternalError) {
  const auto repeats = [](const Graph& graph, const Node& node) {
    PatchBuilder patch(graph, node);
    patch.replace(node.output(), patch.rewrite(node.op, node.inputs));
    return patch.finish(Claim::Exact, "");
  };
  EXPECT_THROW(must(rewriter_.run({{{"repeats"}, repeats}})), InternalError);
}

TEST_F(Rewriting, StopsWhenCancelled) {
  stop_.request_stop();
  EXPECT_EQ(errorOf(rewriter_.run({})), "Cancelled.");
}

}  // namespace
}  // namespace lowerdeck::test
