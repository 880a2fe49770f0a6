#include "core/advise/findings/findings.h"
#include "core/advise/fixes/fix_effect.h"
#include "core/base/files.h"
#include "tests/ui/quick_demo.h"

namespace lowerdeck::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class ReopeningTest : public WindowTest {
 protected:
  ReopeningTest() {
    document_.useDiskCache({scratch_ / "cache"});
    window_.showWorkspace(Workspace::Compare);
    QObject::connect(&document_, &Document::partialComparisonChanged, &window_,
                     [this] { partialTexts_.push_back(visibleText()); });
  }

  std::vector<std::string> partialTexts_;
};

TEST_F(ReopeningTest, CompareShowsFirstFiguresAndLaterRecallsTheWholeOnes) {
  const std::filesystem::path recipe = writeQuickDemo(scratch_);
  open(recipe);
  ASSERT_FALSE(partialTexts_.empty());
  EXPECT_THAT(partialTexts_.front(), HasSubstr("first 1 sample"));
  EXPECT_THAT(visibleText(), Not(HasSubstr("first 1 sample")));
  const std::string whole = visibleText();

  partialTexts_.clear();
  open(recipe);
  EXPECT_TRUE(partialTexts_.empty());
  EXPECT_EQ(visibleText(), whole);

  for (const auto& entry : std::filesystem::directory_iterator(scratch_ / "cache"))
    std::filesystem::resize_file(entry, entry.file_size() / 2);
  open(recipe);
  EXPECT_FALSE(partialTexts_.empty());
  EXPECT_EQ(visibleText(), whole);
}

TEST_F(ReopeningTest, FindingsAndMeasuredFixesAreRecalledToo) {
  open(writeQuickDemo(scratch_));
  const Conversion& conversion = *document_.conversion();
  const Fix fix{FixKind::CorrectBias};
  const FixEffect measured = must(measureFix(conversion, fix, {}));
  const Task idle{
      .onProgress = [](std::string_view stage, int64_t, int64_t) { ADD_FAILURE() << stage; }};

  const FixEffect recalled = must(measureFix(conversion, fix, idle));

  EXPECT_EQ(recalled.recipe, measured.recipe);
  EXPECT_EQ(recalled.steps, measured.steps);
  EXPECT_EQ(recalled.gainDb(), measured.gainDb());
  EXPECT_EQ(recalled.after.footprint.flashBytes, measured.after.footprint.flashBytes);
  EXPECT_GT(must(findCauses(conversion, *document_.evaluation(), idle)).sampleCount, 0);
}

}  // namespace
}  // namespace lowerdeck::test
