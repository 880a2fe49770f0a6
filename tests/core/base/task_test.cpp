#include "core/base/task.h"
#include "tests/support/graphs.h"

namespace lowerdeck::test {
namespace {

using testing::ElementsAre;

TEST(ForEachInOrder, MergesInOrderUpToTheFirstFailure) {
  Ints merged;

  const Result<void> outcome =
      forEachInOrder({.threads = 4}, "", 100, [&](int64_t i) -> Result<Merge> {
        if (i >= 5) return fail("item {}", i);
        return Merge([&merged, i] { merged.push_back(i); });
      });

  EXPECT_EQ(errorOf(outcome), "item 5");
  EXPECT_THAT(merged, ElementsAre(0, 1, 2, 3, 4));
}

TEST(ForEachInOrder, StopsWhenCancelled) {
  std::stop_source source;
  int merged = 0;
  const Merge merge = [&] {
    if (++merged == 3) source.request_stop();
  };

  const Result<void> outcome = forEachInOrder({.stop = source.get_token()}, "", 100,
                                              [&](int64_t) { return Result<Merge>(merge); });

  ASSERT_FALSE(outcome);
  EXPECT_TRUE(outcome.error().cancelled);
  EXPECT_EQ(merged, 3);
}

TEST(ForEachInOrder, ALoopWithinALoopMergesInOrderOnAnyThreads) {
  for (const int threads : {0, 1, 3}) {
    std::vector<Ints> merged(20);
    must(forEachIndex({.threads = threads}, 20, [&](int64_t outer) {
      return forEachInOrder({.threads = threads}, "", 4, [&](int64_t inner) {
        return Result<Merge>([&, inner] { merged[outer].push_back(inner); });
      });
    }));
    EXPECT_THAT(merged, testing::Each(ElementsAre(0, 1, 2, 3)));
  }
}

}  // namespace
}  // namespace lowerdeck::test
