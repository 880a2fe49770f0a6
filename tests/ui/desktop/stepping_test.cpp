#include <QSpinBox>

#include "tests/ui/steps_fixture.h"
#include "ui/panels/steps/scrubber.h"
#include "ui/panels/steps/stepper.h"

namespace lowerdeck::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsSupersetOf;

// So many Identity nodes, each of which Tidy removes in a step, and then a Relu.
std::string identityChain(int count) {
  std::string text = "g (float[1,4] v0) => (float[1,4] y) {\n";
  for (int i = 0; i < count; ++i) text += fmt::format("v{} = Identity(v{})\n", i + 1, i);
  return text + fmt::format("y = Relu(v{}) }}", count);
}

TEST_F(StepsTest, PlayVisitsEveryStepAndStopsAtTheEnd) {
  openBlock();
  window_.findChild<Stepper*>()->setPace(1);
  int64_t visited = 0;
  QObject listener;
  QObject::connect(&document_, &Document::cursorChanged, &listener,
                   [&] { EXPECT_EQ(document_.cursor(), Cursor::atStep(visited++)); });

  press(Qt::Key_P);
  waitUntil([this] { return !button("Play").isChecked(); });

  EXPECT_EQ(visited, document_.timeline().stepCount());
}

TEST_F(StepsTest, AnotherMoveOrAnotherWorkspaceStopsPlay) {
  openBlock();
  window_.findChild<Stepper*>()->setPace(3'600'000);

  click("Play");
  EXPECT_TRUE(button("Play").isChecked());
  press(Qt::Key_Right);
  EXPECT_FALSE(button("Play").isChecked());

  click("Play");
  click("Compare");
  EXPECT_FALSE(window_.findChild<Stepper*>()->isPlaying());
}

TEST_F(StepsTest, TheStepsOfANodeLeadThroughItsMergeAndBack) {
  openBlock();
  document_.select(sourceNode("norm"));
  const auto rulesWhilePressing = [this](const QKeySequence& keys) {
    std::vector<std::string> rules;
    for (Cursor last = document_.cursor(); press(keys), document_.cursor() != last;) {
      last = document_.cursor();
      rules.emplace_back(document_.timeline().step(last.index).rule.name);
    }
    return rules;
  };

  EXPECT_THAT(rulesWhilePressing(Qt::Key_N),
              ElementsAre("merge-batch-norm", "fold-scale", "fuse-activation", "channels-last",
                          "lower-convolution"));
  EXPECT_EQ(rowsOf("Made by").size(), 4);
  EXPECT_THAT(rulesWhilePressing(Qt::SHIFT | Qt::Key_N),
              ElementsAre("channels-last", "fuse-activation", "fold-scale", "merge-batch-norm"));
  EXPECT_EQ(document_.selection(), sourceNode("norm"));
}

TEST_F(StepsTest, HousekeepingIsOneRowAndCanBeSkipped) {
  open(writeModel("chain.onnx", identityChain(5)));

  const QModelIndex tidy = clickListRow("Tidy");
  ASSERT_EQ(list().model()->rowCount(tidy), 1);
  const QModelIndex group = clickListRow("Housekeeping", tidy);
  EXPECT_EQ(document_.cursor(), Cursor::between(0, 5));
  EXPECT_FALSE(list().isExpanded(group));

  goTo(Cursor::atSource());
  after().setFocus();
  press(Qt::Key_H);
  press(Qt::Key_Right);
  EXPECT_EQ(document_.cursor(), Cursor::atStep(5));
  press(Qt::Key_Left);
  EXPECT_EQ(document_.cursor(), Cursor::atSource());
}

TEST_F(StepsTest, ALongPassComesInPartsAndIsFilteredInAJob) {
  open(writeModel("chain.onnx", identityChain(2100)));

  goTo(Cursor::atStep(1234));
  const QModelIndex part = list().currentIndex().parent();
  EXPECT_EQ(part.data().toString(), "Steps 1,001 to 1,500");
  EXPECT_TRUE(list().viewport()->rect().contains(list().visualRect(list().currentIndex())));
  goTo(Cursor::atStep(7));
  EXPECT_FALSE(list().isExpanded(part));

  list().setFilter("v199");
  EXPECT_TRUE(list().steps().isFiltering());
  settle();
  EXPECT_GE(list().steps().itemCount(), 11);  // v199, and v1990 to v1999.
  EXPECT_LT(list().steps().itemCount(), 30);
}

TEST_F(StepsTest, TheMouseChoosesTwoPoints) {
  openBlock();
  auto& scrubber = find<Scrubber>();
  const auto at = [&](int64_t step) { return scrubber.positionOf(step).toPoint(); };

  clickAt(scrubber, at(2));
  QTest::mouseClick(&scrubber, Qt::LeftButton, Qt::ShiftModifier, at(5));
  EXPECT_EQ(document_.cursor(), Cursor::between(1, 5));
  EXPECT_THAT(visibleText(), HasSubstr("Steps 2 to 5"));

  clickListRow("Merge convolutions");
  const QModelIndex fuse = rowStarting("Fuse");
  QTest::mouseClick(list().viewport(), Qt::LeftButton, Qt::ShiftModifier,
                    list().visualRect(fuse).center());
  EXPECT_EQ(document_.cursor(), Cursor::between(0, pass("fuse").end));
}

TEST_F(StepsTest, TheKeysChooseTwoPoints) {
  openBlock();
  goTo(Cursor::atStep(2));
  press(Qt::Key_BracketLeft);
  press(Qt::Key_End);
  press(Qt::Key_BracketRight);
  EXPECT_EQ(document_.cursor(), Cursor::between(2, document_.timeline().stepCount()));

  press(Qt::CTRL | Qt::Key_G);
  find<QSpinBox>("Before").setValue(1);
  choose("After pass", "End of Fuse");
  click("OK");
  EXPECT_EQ(document_.cursor(), Cursor::between(1, pass("fuse").end));
}

TEST_F(StepsTest, TwoPointsShowTheWeightsBeforeAndAfterAndOutliveTheRecipe) {
  openBlock();
  document_.select(sourceNode("conv"));

  goTo(Cursor::between(0, document_.timeline().stepCount()));

  EXPECT_THAT(rowsOf("Attributes"), Contains("operator | onnx.Conv | tfl.CONV_2D"));
  EXPECT_THAT(rowsOf("Change"), IsSupersetOf({"changed values | 1 of 4", "largest change | 8"}));

  choose("Precision", "fp16");
  settle();
  EXPECT_EQ(document_.cursor(), Cursor::between(0, pass("lower").end));
}

TEST_F(StepsTest, TheSummaryHasTheMetadataAndIsAKeyAway) {
  open(writeModel("told.onnx", R"(
    <ir_version: 9, opset_import: ["" : 21], metadata_props: ["author" : "<b>me</b>"]>
    g (float[1,4] x) => (float[1,4] y) { y = Relu(x) })"));
  goTo(Cursor::atStep(0));

  press(Qt::CTRL | Qt::Key_I);
  settle();

  EXPECT_THAT(rowsOf("Metadata"), ElementsAre("author | <b>me</b>"));
}

TEST_F(StepsTest, ANodeInsideABranchCanBeInspected) {
  open(writeModel("branch.onnx", R"(
    g (bool c, float[4] x) => (float[4] y) {
      y = If(c) <then_branch = a () => (float[4] t) { t = Tanh(x) },
                 else_branch = b () => (float[4] e) { e = Neg(x) }>
    })"));
  const Node& branch = document_.graphAfter().node(sourceNode("y"));
  const Node& inner = *branch.bodies.front().graph->nodes().front();

  document_.select(inner.id);

  EXPECT_THAT(rowsOf("Attributes"), Contains("operator | " + inner.op.name()));
}

}  // namespace
}  // namespace lowerdeck::test
