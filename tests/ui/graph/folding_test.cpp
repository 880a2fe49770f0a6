#include <QComboBox>

#include "tests/ui/graph/graph_fixture.h"

namespace lowerdeck::test {
namespace {

using testing::ElementsAre;

TEST(Scopes, ComeFromSlashesOrElseFromDots) {
  EXPECT_EQ(scopesOf("/a/b.0/Conv"), (QStringList{"/a", "/a/b.0"}));
  EXPECT_EQ(scopesOf("layer1.0.conv"), (QStringList{"layer1", "layer1.0"}));
  EXPECT_EQ(scopesOf("m/conv/Relu;m/norm/Add"), (QStringList{"m", "m/conv"}));
  EXPECT_TRUE(scopesOf("Conv_3").isEmpty());
}

TEST(Scopes, NamesThatOnlyCountOperatorsMakeNoBlocks) {
  const Timeline timeline(liftOnnxText(R"(
    g (float[2] x) => (float[2] "p.Neg.1") {
      "p.Abs.0" = Abs(x)
      "p.Neg.0" = Neg("p.Abs.0")
      "p.Abs.1" = Abs("p.Neg.0")
      "p.Neg.1" = Neg("p.Abs.1")
    })"));

  EXPECT_TRUE(findBlocks(must(buildScene(timeline, 0, 0, {}))).blocks.empty());
}

TEST_F(GraphTest, FoldedBlocksOpenOneLevelAtATime) {
  openScoped();

  pressInGraph(Qt::Key_Comma);
  EXPECT_THAT(titlesIn(after()), ElementsAre("stem", "body", "Sigmoid"));
  EXPECT_EQ(after().content().cardOf(itemNamed("body/sum")).summary, "4 nodes");
  // Two nodes of the body read the stem, along one edge.
  EXPECT_EQ(after().content().frame->scene().edges.size(), 4U);

  const QRectF block = after().rectOf(sourceNode("body/sum"));
  QTest::mouseDClick(&after(), Qt::LeftButton, {}, block.center().toPoint());
  settleView();
  EXPECT_THAT(titlesIn(after()), ElementsAre("stem", "first", "Conv", "Add", "Sigmoid"));
  EXPECT_NEAR(after().rectOf(sourceNode("body/first/conv")).top(), block.top(), 1);

  pressInGraph(Qt::Key_Period);
  EXPECT_EQ(titlesIn(after()).size(), 7U);
}

TEST_F(GraphTest, TheSelectionsBlockFoldsAndOpensByKeyboard) {
  openScoped();
  clickNode(after(), sourceNode("body/first/relu"));

  pressInGraph(Qt::Key_Minus);
  EXPECT_THAT(titlesIn(after()), ElementsAre("Conv", "Relu", "first", "Conv", "Add", "Sigmoid"));
  pressInGraph(Qt::Key_Minus);
  EXPECT_THAT(titlesIn(after()), ElementsAre("Conv", "Relu", "body", "Sigmoid"));
  pressInGraph(Qt::Key_Return);
  EXPECT_THAT(titlesIn(after()), ElementsAre("Conv", "Relu", "first", "Conv", "Add", "Sigmoid"));
}

TEST_F(GraphTest, AStepInsideAFoldedBlockMarksIt) {
  openScoped();
  pressInGraph(Qt::Key_Comma);

  goTo(Cursor::atStep(pass("fuse").begin));

  EXPECT_THAT(after().content().frame->marked(), ElementsAre(itemNamed("stem/conv")));
  EXPECT_EQ(before().content().cardOf(itemNamed("stem/conv")).summary, "2 nodes");
  EXPECT_EQ(after().content().cardOf(itemNamed("stem/conv")).summary, "1 node");
}

TEST_F(GraphTest, NestedBodiesOpenAndCloseAgain) {
  open(writeModel("if.onnx", kNestedIfModel));
  clickNode(after(), sourceNode("y"));

  pressInGraph(Qt::Key_Return);
  EXPECT_THAT(titlesIn(after()), ElementsAre("If"));
  pressInGraph(Qt::Key_Down);
  pressInGraph(Qt::Key_Return);
  EXPECT_THAT(titlesIn(after()), ElementsAre("Tanh"));
  choose("Body", "else_branch");
  settleView();
  EXPECT_THAT(titlesIn(after()), ElementsAre("Exp"));
  // The value from outside leads to it.
  EXPECT_EQ(after().content().frame->scene().edges.size(), 2U);

  pressInGraph(Qt::Key_Backspace);
  pressInGraph(Qt::Key_Backspace);
  EXPECT_FALSE(panes().isInBody());
  EXPECT_EQ(document_.selection(), sourceNode("y"));
}

}  // namespace
}  // namespace lowerdeck::test
