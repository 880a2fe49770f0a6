#include <QLabel>

#include "tests/ui/graph/graph_fixture.h"
#include "ui/canvas/legend_bar.h"

namespace lowerdeck::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

std::vector<std::string> namesFound(const QString& query) {
  const Graph graph = liftOnnxText(kScopedModel);
  std::vector<std::string> names;
  for (const NodeHit& hit : must(findNodes(graph, graph, query, {}))) {
    names.push_back(graph.node(hit.node).name);
  }
  return names;
}

TEST(NodeSearch, MatchesNamesOperatorsAndShapes) {
  EXPECT_THAT(namesFound("FIRST"), ElementsAre("body/first/conv", "body/first/relu"));
  EXPECT_THAT(namesFound("sigmoid"), ElementsAre("y"));
  EXPECT_THAT(namesFound("body conv"), ElementsAre("body/first/conv", "body/second"));
  for (const char* shape : {"3x3x1x1", "3×3×1", "[3, 3, 1, 1]"}) {
    EXPECT_THAT(namesFound(shape), ElementsAre("body/second")) << shape;
  }
  EXPECT_THAT(namesFound("w_a"), ElementsAre("stem/conv"));
  EXPECT_THAT(namesFound("13x4"), IsEmpty());
  EXPECT_THAT(namesFound(" "), IsEmpty());
}

TEST_F(GraphTest, SearchGoesFromHitToHitAndOpensBlocks) {
  openScoped();
  pressInGraph(Qt::Key_Comma);

  pressInGraph(Qt::Key_Slash);
  type("Find node", "relu");
  settleView();
  EXPECT_EQ(document_.selection(), sourceNode("stem/relu"));
  press(Qt::Key_Return);
  settleView();

  EXPECT_EQ(find<QLabel>("Nodes found").text(), "2 of 2");
  EXPECT_EQ(after().content().cardOf(itemNamed("body/first/relu")).title, "Relu");
  EXPECT_TRUE(after().content().overlay->isFound(itemNamed("stem/relu")));

  press(Qt::Key_Escape);
  EXPECT_EQ(document_.selection(), sourceNode("body/first/relu"));
  EXPECT_FALSE(after().content().overlay->isFound(itemNamed("stem/relu")));
  EXPECT_TRUE(after().hasFocus());
}

TEST_F(GraphTest, SearchReachesIntoBodies) {
  open(writeModel("if.onnx", kNestedIfModel));

  pressInGraph(Qt::Key_Slash);
  type("Find node", "deeper");
  settleView();

  EXPECT_THAT(titlesIn(after()), ElementsAre("Exp"));
  EXPECT_EQ(after().content().selected.size(), 1U);
}

TEST_F(GraphTest, ShiftWalksAlongASkipEdge) {
  openScoped();
  clickNode(after(), sourceNode("stem/relu"));

  pressInGraph(Qt::SHIFT | Qt::Key_Down);

  EXPECT_EQ(document_.selection(), sourceNode("body/sum"));
}

TEST_F(GraphTest, ColoursOfCostHaveNumbersAndALegend) {
  openScoped();
  const auto textOf = [this](const std::string& name) {
    const PaneContent& content = after().content();
    return content.overlay->coloring.textOf(itemNamed(name), content.versionOf(itemNamed(name)));
  };

  panes().setColorBy(ColorBy::MultiplyAdds);
  EXPECT_EQ(textOf("stem/conv"), "96");     // 16 pixels × 3 × 2
  EXPECT_EQ(textOf("body/second"), "144");  // 16 × 3 × 3
  EXPECT_EQ(textOf("stem/relu"), "");
  EXPECT_THAT(find<LegendBar>().accessibleDescription().toStdString(),
              HasSubstr("Multiply-adds, 96"));

  panes().setColorBy(ColorBy::WeightSize);
  EXPECT_EQ(textOf("body/first/conv"), "324 bytes");
  panes().setColorBy(ColorBy::OutputSize);
  EXPECT_EQ(textOf("y"), "192 bytes");
  panes().setColorBy(ColorBy::Error);
  EXPECT_THAT(find<LegendBar>().accessibleDescription().toStdString(),
              HasSubstr("No error is known"));
}

TEST_F(GraphTest, TheWorstLayerIsTheHottestInTheResultAndInTheSource) {
  openDemo();
  const LayerComparison worst = std::ranges::min(document_.evaluation()->comparison.layers, {},
                                                 &LayerComparison::localSqnrDb);
  const auto heatOf = [this](NodeId node) {
    const PaneContent& content = after().content();
    const int item = content.frame->itemOf(node).value();
    return content.overlay->coloring.heatOf(item, content.versionOf(item));
  };

  panes().setColorBy(ColorBy::Error);
  EXPECT_EQ(heatOf(sourceNode(worst.sources.front())), 1);
  goTo(Cursor::atStep(document_.timeline().stepCount() - 1));
  EXPECT_EQ(heatOf(worst.node), 1);

  panes().setColorBy(ColorBy::Precision);
  const int item = after().content().frame->itemOf(worst.node).value();
  EXPECT_EQ(after().content().overlay->coloring.textOf(item, after().content().versionOf(item)),
            "int8");
}

TEST_F(GraphTest, ANodeThatBlocksTheExportSaysWhy) {
  open(writeModel("blocked.onnx", R"(
    g (float[2,2] x) => (float y) {
      kept = Relu(x)
      y = Det(kept)
    })"));

  const auto tipOf = [this](const std::string& name) {
    return after().toolTipAt(after().rectOf(sourceNode(name)).center()).toStdString();
  };
  EXPECT_THAT(tipOf("y"), HasSubstr("Blocks the export"));
  EXPECT_THAT(tipOf("kept"), testing::Not(HasSubstr("Blocks")));
}

TEST_F(GraphTest, TheContextMenuKnowsItsNodeOrEdge) {
  openScoped();
  GraphSpot spot;
  QObject::connect(&panes(), &PanePair::contextMenuRequested,
                   [&](QMenu* /*menu*/, const GraphSpot& at) { spot = at; });
  const auto askAt = [this](QPointF pixel) {
    QContextMenuEvent event(QContextMenuEvent::Mouse, pixel.toPoint(),
                            after().mapToGlobal(pixel.toPoint()));
    QApplication::sendEvent(&after(), &event);
    QApplication::activePopupWidget()->close();
  };
  const Node& conv = nodeNamed(document_.graphAfter(), "stem/conv");
  const QRectF card = after().rectOf(conv.id);

  askAt(card.center());
  EXPECT_EQ(spot.node, conv.id);

  askAt({card.center().x() + 2, card.bottom() + 15});
  EXPECT_EQ(spot.node, NodeId::None);
  EXPECT_EQ(spot.value, conv.output());
  EXPECT_EQ(spot.reader, sourceNode("stem/relu"));
}

}  // namespace
}  // namespace lowerdeck::test
