#include <QScrollArea>
#include <QScrollBar>
#include <QTableView>

#include "tests/ui/steps_fixture.h"
#include "ui/plots/bar_plot.h"

namespace lowerdeck::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::IsSupersetOf;

TEST_F(StepsTest, WithNothingSelectedTheInspectorSummarizesTheModel) {
  openBlock();

  EXPECT_THAT(rowsOf("Model"), Contains("opset | 21"));
  EXPECT_THAT(rowsOf("Inputs"), ElementsAre("x | 1×2×4×4"));
  EXPECT_THAT(rowsOf("Operators"), ElementsAre("onnx.Conv | 2", "onnx.Relu | 2", "onnx.Add | 1",
                                               "onnx.BatchNormalization | 1"));
}

TEST_F(StepsTest, AFoldShowsTheWeightsBeforeAndAfter) {
  openBlock();

  goTo(Cursor::atStep(pass("fuse").begin));

  const BarData& filters = find<BarPlot>().barData();
  EXPECT_THAT(filters.dots, ElementsAre(2, 3));
  EXPECT_THAT(filters.bars, ElementsAre(10, 3));
  EXPECT_THAT(rowsOf("Statistics"),
              IsSupersetOf({"min | −3 | −3", "max | 2 | 10", "mean | −0.25 | 1.75"}));
  const QAbstractItemModel& values = *find<QTableView>("Values").model();
  EXPECT_EQ(values.index(0, 0).data().toString(), "10");
  EXPECT_EQ(values.index(1, 1).data().toString(), "−3");
}

TEST_F(StepsTest, WeightsInAConstantNodeShowInTheSource) {
  open(writeModel("held.onnx", R"(
    g (float[1,1,2,2] x) => (float[1,2,2,2] y) {
      w = Constant<value = float[2,1,1,1] {4, -7}>()
      y = Conv(x, w)
    })"));

  clickNode(after(), sourceNode("y"));
  EXPECT_THAT(find<BarPlot>().barData().bars, ElementsAre(4, 7));

  clickNode(after(), sourceNode("w"));
  EXPECT_THAT(rowsOf("Statistics"), Contains("mean | −1.5"));
}

TEST_F(StepsTest, TheWheelScrollsTheInspectorPastThePlot) {
  openBlock();
  goTo(Cursor::atStep(pass("fuse").begin));
  QWidget* chart = find<BarPlot>().childAt(find<BarPlot>().rect().center());
  const QPoint point = chart->rect().center();

  QWheelEvent wheel(point, chart->mapToGlobal(point), {}, {0, -120}, Qt::NoButton, Qt::NoModifier,
                    Qt::NoScrollPhase, false);
  QApplication::sendEvent(chart, &wheel);

  EXPECT_GT(find<QScrollArea>().verticalScrollBar()->value(), 0);
}

TEST_F(StepsTest, OnlyAttributesThatDifferArePickedOut) {
  openBlock();

  goTo(Cursor::atStep(pass("fuse").begin + 1));

  const std::vector<std::string> rows = rowsOf("Attributes");
  std::vector<std::string> pickedOut;
  for (int row = 0; row < std::ssize(rows); ++row) {
    if (find<FactTable>("Attributes").differsAt(row)) pickedOut.push_back(rows[row]);
  }
  EXPECT_THAT(pickedOut, ElementsAre("activation | none | Relu"));
}

TEST_F(StepsTest, LineageLeadsToTheTfliteOperatorAndBack) {
  openBlock();
  clickNode(after(), sourceNode("norm"));

  auto& becomes = find<TextTable>("Becomes");
  clickRow(becomes, becomes.model()->index(becomes.topLevelItemCount() - 1, 0));
  settleView();
  EXPECT_EQ(document_.graphAfter().node(document_.selection()).op.name(), "tfl.CONV_2D");
  ASSERT_THAT(rowsOf("Came from"), ElementsAre("conv | source", "norm | source", "relu | source"));

  auto& cameFrom = find<TextTable>("Came from");
  clickRow(cameFrom, cameFrom.model()->index(2, 0));
  settleView();
  EXPECT_EQ(document_.cursor(), Cursor::atSource());
  EXPECT_EQ(document_.selection(), sourceNode("relu"));
}

TEST_F(StepsTest, TheSelectionSurvivesTheMergeOfItsNode) {
  openBlock();
  clickNode(after(), sourceNode("norm"));

  press(Qt::Key_End);
  settleView();

  EXPECT_THAT(rowsOf("Attributes"), Contains("operator | tfl.CONV_2D"));
}

}  // namespace
}  // namespace lowerdeck::test
