#include "tests/ui/steps_fixture.h"
#include "ui/panels/steps/scrubber.h"

namespace lowerdeck::test {
namespace {

using testing::HasSubstr;

TEST_F(StepsTest, KeysAndButtonsStepThroughTheTimeline) {
  openBlock();
  EXPECT_FALSE(button("Previous Step").isEnabled());

  press(Qt::Key_Right);
  click("Next Step");
  EXPECT_EQ(document_.cursor(), Cursor::atStep(1));
  EXPECT_THAT(visibleText(), HasSubstr("step 2 of"));
  EXPECT_THAT(visibleText(), HasSubstr(document_.timeline().step(1).patch.reason));
  EXPECT_THAT(visibleText(), HasSubstr("✓ Same result"));
  EXPECT_EQ(list().currentIndex(), list().steps().indexOf(Cursor::atStep(1)));

  press(Qt::Key_Left);
  EXPECT_EQ(document_.cursor(), Cursor::atStep(0));
  press(Qt::Key_End);
  EXPECT_EQ(document_.cursor().after, document_.timeline().stepCount());
  EXPECT_FALSE(button("Next Step").isEnabled());
  press(Qt::Key_Home);
  EXPECT_EQ(document_.cursor(), Cursor::atSource());

  press(Qt::CTRL | Qt::Key_Right);
  click("Next Pass");
  click("Previous Pass");
  EXPECT_EQ(document_.cursor(), Cursor::atPass(document_.timeline(), 0));
}

TEST_F(StepsTest, ArrowKeysDoNotStepFromAnotherWorkspace) {
  openBlock();
  click("Compare");

  press(Qt::Key_Right);

  EXPECT_EQ(document_.cursor(), Cursor::atSource());
}

TEST_F(StepsTest, PickingAPassShowsItWholeAndOpensItsSteps) {
  openBlock();

  const QModelIndex fuse = clickListRow("Fuse");

  EXPECT_THAT(visibleText(), HasSubstr("Before\n6 nodes\n"));
  EXPECT_THAT(visibleText(), HasSubstr("After\n4 nodes\n"));
  EXPECT_THAT(visibleText(), HasSubstr("✓ 2 steps gave the same result."));
  ASSERT_TRUE(list().isExpanded(fuse));

  press(Qt::Key_Down);
  EXPECT_EQ(document_.cursor(), Cursor::atStep(pass("fuse").begin));
}

TEST_F(StepsTest, ANearMissGivesItsReasonAndSelectsItsNode) {
  openBlock();
  const QModelIndex leftAlone = clickListRow("Left alone (1)", clickListRow("Fuse"));

  const QModelIndex miss = clickListRow("late", leftAlone);

  EXPECT_THAT(list().steps().entryOf(miss).detail.toStdString(), HasSubstr("shared"));
  EXPECT_EQ(document_.selection(), sourceNode("late"));
  EXPECT_TRUE(QRectF(after().rect()).contains(after().rectOf(sourceNode("late"))));
}

TEST_F(StepsTest, BlockersComeFirstAndLeadToTheirNode) {
  open(writeModel("odd.onnx", R"(
    <ir_version: 9, opset_import: ["" : 21, "acme" : 1]>
    g (float[1,4] x) => (float[1,4] y) { y = acme.Mystery(x) })"));

  const QModelIndex blockers = rowStarting("Blockers (1)");
  EXPECT_EQ(blockers.row(), 1);
  EXPECT_TRUE(list().isExpanded(blockers));

  clickListRow("y", blockers);
  EXPECT_EQ(document_.selection(), sourceNode("y"));
}

TEST_F(StepsTest, TheFilterKeepsStepsThatHaveAllItsWords) {
  openBlock();

  type("Filter steps", "CONV_2D shared");
  ASSERT_EQ(list().model()->rowCount(), 1);
  const QModelIndex lower = rowStarting("Lower");
  ASSERT_EQ(list().model()->rowCount(lower), 1);
  clickRow(list(), list().model()->index(0, 0, lower));
  EXPECT_EQ(document_.timeline().step(document_.cursor().index).patch.subject, "shared");

  type("Filter steps", "no such thing");
  EXPECT_EQ(list().model()->rowCount(), 0);
  type("Filter steps", "");
  EXPECT_EQ(list().currentIndex(), list().steps().indexOf(document_.cursor()));
}

TEST_F(StepsTest, TheScrubberReachesEveryStepAndItsNamesShowPasses) {
  openBlock();
  auto& scrubber = find<Scrubber>();

  for (int64_t step = document_.timeline().stepCount(); step > 0; --step) {
    clickAt(scrubber, scrubber.positionOf(step).toPoint());
    EXPECT_EQ(document_.cursor(), Cursor::atStep(step - 1));
  }

  clickAt(scrubber, {scrubber.positionOf(pass("fuse").end).toPoint().x(), scrubber.height() - 8});
  EXPECT_EQ(document_.cursor().kind, Cursor::Kind::Pass);
  EXPECT_EQ(document_.cursor().before, pass("fuse").begin);
}

}  // namespace
}  // namespace lowerdeck::test
