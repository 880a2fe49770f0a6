#include <QComboBox>
#include <QHeaderView>
#include <QListView>
#include <QSpinBox>
#include <QTreeWidget>
#include <numeric>

#include "tests/ui/results_fixture.h"
#include "ui/plots/bar_plot.h"
#include "ui/plots/map_plot.h"

namespace lowerdeck::test {
namespace {

using testing::HasSubstr;

TEST_F(ResultsTest, EmptyWorkspacesSayWhatToDo) {
  show("Quantization");
  EXPECT_THAT(visibleText(), HasSubstr("Open an .onnx"));
  open(demoPath("fashion.onnx"));
  EXPECT_TRUE(button("Quantize to int8").isEnabled());
  show("Compare");
  click("Choose samples…");
  EXPECT_EQ(front().windowTitle(), "Samples");
}

TEST_F(ResultsTest, PlotsAndTableShowTheScalesAndShareAChannel) {
  openThreeFilters();
  show("Quantization");
  auto& scales = find<BarPlot>("Weight scale per channel");
  auto& table = find<QTreeView>("Channels");
  EXPECT_THAT(scales.barData().bars,
              testing::Pointwise(testing::DoubleNear(1e-8), {0.01, 0.001, 0.02}));
  EXPECT_THAT(find<BarPlot>("Zero point per channel").barData().dots,
              testing::ElementsAre(0, 0, 0));

  hoverAt(scales, scales.positionOf(2));
  EXPECT_EQ(scales.readout(), "channel 2 · scale 0.02\nzero point 0 · 2× the median");

  const QHeaderView& header = *table.header();
  const QPoint scaleHeading(header.sectionPosition(1) + header.sectionSize(1) / 2, 10);
  QTest::mouseClick(header.viewport(), Qt::LeftButton, {}, scaleHeading);
  EXPECT_EQ(columnOf(table, 0).join(' '), "1 0 2");
  EXPECT_EQ(columnOf(table, 1).join(' '), "0.001 0.01 0.02");

  clickAt(scales, scales.positionOf(2));
  settle();
  EXPECT_EQ(table.currentIndex().row(), 2);
  EXPECT_THAT(find<BarPlot>("Weights of the channel").barData().dots, testing::ElementsAre(-2.54f));

  clickRow(table, table.model()->index(0, 0));
  settle();
  EXPECT_EQ(scales.highlighted(), 1);
  EXPECT_THAT(visibleText(), HasSubstr("Weights of channel 1"));
}

TEST_F(ResultsTest, AnExportedFileOpensWithItsScales) {
  openThreeFilters();
  show("Quantization");
  document_.exportTo(scratch_ / "three.tflite");
  settle();

  open(scratch_ / "three.tflite");

  EXPECT_THAT(find<BarPlot>("Weight scale per channel").barData().bars,
              testing::Pointwise(testing::DoubleNear(1e-8), {0.01, 0.001, 0.02}));
  EXPECT_THAT(visibleText(), HasSubstr("Choose samples to see its values"));
  EXPECT_EQ(find<QComboBox>("Precision").currentText(), "as is");

  Recipe recipe = document_.recipe();
  recipe.samples = demoPath("calibration/coat");
  recipe.preprocessing = {.mean = {0}, .std = {1}};
  document_.setRecipe(recipe);
  settle();
  const std::vector<double>& counts = find<BarPlot>("Output activation").barData().bars;
  EXPECT_EQ(std::reduce(counts.begin(), counts.end()),
            3 * 28 * 28 * document_.evaluation()->samples.size());
}

TEST_F(ResultsTest, ALayerWithoutWeightsShowsItsInputAndOutput) {
  open(writeQuickDemo(scratch_));
  show("Quantization");
  auto& layers = find<QTreeWidget>("Layers");
  clickRow(layers, layers.indexFromItem(layers.findItems("head/softmax", Qt::MatchExactly).at(0)));
  settle();

  // 10 samples of 10 classes. TFLite fixes an int8 softmax's range at [0, 255/256].
  const BarData& output = find<BarPlot>("Output activation").barData();
  EXPECT_EQ(std::accumulate(output.bars.begin(), output.bars.end(), 0.0), 100);
  EXPECT_EQ(output.limits->low, 0);
  EXPECT_EQ(output.limits->high, 255.0 / 256);
  EXPECT_FALSE(find<BarPlot>("Input activation").barData().bars.empty());
}

TEST_F(ResultsTest, MapsShowTheChosenChannelOfTheChosenSample) {
  openThreeFilters();
  show("Compare");
  auto& samples = find<QListView>("Sample list");
  clickRow(samples,
           samples.model()
               ->match(samples.model()->index(0, 0), Qt::DisplayRole, "00022", 1, Qt::MatchContains)
               .front());
  auto& channel = find<QSpinBox>("Channel");
  channel.selectAll();
  QTest::keyClicks(&channel, "1\r");
  settle();

  const QImage picture(demoPath("calibration/coat/00022.png").c_str());
  auto& floats = find<MapPlot>("float");
  const MapData& int8 = find<MapPlot>("int8, dequantized").mapData();
  const MapData& error = find<MapPlot>("difference").mapData();
  ASSERT_EQ(floats.mapData().values.size(), 28 * 28);
  for (int cell = 0; cell < 28 * 28; ++cell) {
    const float expected = 0.127f * qGray(picture.pixel(cell % 28, cell / 28));
    ASSERT_FLOAT_EQ(floats.mapData().values[cell], expected);
    // The output spans 3.81 × 255 in 255 steps, and rounding moves it by half of one.
    ASSERT_NEAR(int8.values[cell], expected, 3.81 / 2 + 0.01);
    ASSERT_FLOAT_EQ(error.values[cell], int8.values[cell] - expected);
  }
  hoverAt(floats, floats.positionOf(20, 3));
  EXPECT_THAT(floats.readout().toStdString(), testing::StartsWith("row 20, column 3\nfloat "));
}

TEST_F(ResultsTest, WorkspacesShareTheSelection) {
  open(writeQuickDemo(scratch_));
  show("Quantization");
  auto& layers = find<QTreeWidget>("Layers");
  clickRow(layers, layers.model()->index(2, 0));
  const QString picked = layers.currentItem()->text(0);
  EXPECT_EQ(document_.timeline().result().node(document_.selection()).name, picked.toStdString());

  show("Compare");
  EXPECT_EQ(find<QTreeWidget>("Layers").currentItem()->text(0), picked);
  auto& errors = find<BarPlot>("Error per layer");
  const int next = errors.highlighted() + 1;
  clickAt(errors, errors.positionOf(next));
  const LayerComparison& clicked = document_.evaluation()->comparison.layers.at(next);
  EXPECT_EQ(document_.selection(), clicked.node);

  show("Quantization");
  EXPECT_EQ(layers.currentItem()->text(0).toStdString(), clicked.name);
}

}  // namespace
}  // namespace lowerdeck::test
