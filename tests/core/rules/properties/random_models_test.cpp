#include "tests/core/rules/properties/random_model.h"
#include "tests/support/passes.h"

namespace lowerdeck::test {
namespace {

using testing::Each;
using testing::StartsWith;

class RandomModels : public testing::TestWithParam<uint32_t> {};

TEST_P(RandomModels, LowerToTheSameResultsThroughValidStates) {
  const std::string text = randomModelText(GetParam());
  SCOPED_TRACE(text);

  const Timeline timeline = convertChecked(
      text, "lower", {.ioLayout = GetParam() % 2 == 0 ? IoLayout::Nhwc : IoLayout::Source});

  EXPECT_THAT(opNames(timeline.result()), Each(StartsWith("tfl.")))
      << testing::PrintToString(declinedReasons(timeline));
  for (int64_t steps = 0; steps < timeline.stepCount(); ++steps)
    must(validate(timeline.graphAt(steps)));
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomModels, testing::Range(0U, 100U));

}  // namespace
}  // namespace lowerdeck::test
