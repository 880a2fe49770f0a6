#include <QAction>
#include <QSpinBox>
#include <QTreeWidget>

#include "core/base/files.h"
#include "core/project/export.h"
#include "tests/support/exports.h"
#include "tests/ui/results_fixture.h"
#include "ui/plots/bar_plot.h"
#include "ui/plots/map_plot.h"
#include "ui/plots/view_export.h"

namespace lowerdeck::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

double numberIn(QString text) { return text.remove(',').replace("−", "-").toDouble(); }

class MicroscopeTest : public ResultsTest {
 protected:
  std::string exported(QWidget& view, const std::string& name) {
    view.actions().at(0)->trigger();
    answerFileDialog(scratch_ / name);
    return must(readFile(scratch_ / name));
  }
};

TEST_F(MicroscopeTest, AClickedValueShowsItsArithmetic) {
  openThreeFilters();
  show("Compare");
  auto& samples = find<QAbstractItemView>("Sample list");
  clickRow(samples,
           samples.model()
               ->match(samples.model()->index(0, 0), Qt::DisplayRole, "00022", 1, Qt::MatchContains)
               .front());
  auto& channel = find<QSpinBox>("Channel");
  channel.selectAll();
  QTest::keyClicks(&channel, "2\r");
  settle();
  auto& map = find<MapPlot>("difference");
  clickAt(map, map.positionOf(14, 12));
  settle();

  // The input's scale is 1, and the weight -2.54 is -127 steps of 0.02.
  const int pixel = qGray(QImage(demoPath("calibration/coat/00022.png").c_str()).pixel(12, 14));
  ASSERT_GT(pixel, 0);
  const auto& steps = find<QTreeWidget>("Arithmetic");
  const QTreeWidgetItem& sum = *steps.topLevelItem(0);
  EXPECT_THAT(visibleText(), HasSubstr("Output [0, 14, 12, 2]"));
  ASSERT_EQ(sum.childCount(), 1);
  EXPECT_EQ(numberIn(sum.child(0)->text(1)), -127 * pixel);
  EXPECT_NEAR(numberIn(sum.text(3)), -2.54 * pixel, 0.01);
  // The output's scale is 3.81, and 0 lies two thirds of the way from -128 to 127.
  const QTreeWidgetItem& result = *steps.topLevelItem(steps.topLevelItemCount() - 1);
  EXPECT_EQ(numberIn(result.text(1)), 42 + std::round(-2.54 * pixel / 3.81));

  click("Close");
  EXPECT_FALSE(steps.isVisible());
}

TEST_F(MicroscopeTest, TheArithmeticEndsInTheValuesOfTheMaps) {
  open(writeQuickDemo(scratch_));
  show("Compare");
  for (const auto& [precision, layer, caption] :
       {std::tuple{"int16", "head/dense", "int16, dequantized"},
        std::tuple{"int4", "block2/project", "int8, dequantized"}}) {
    choose("Precision", precision);
    settle();
    auto& layers = find<QTreeWidget>("Layers");
    clickRow(layers, layers.indexFromItem(layers.findItems(layer, Qt::MatchExactly).at(0)));
    settle();
    auto& map = find<MapPlot>(caption);
    clickAt(map, map.positionOf(0, 3));
    settle();

    const auto& steps = find<QTreeWidget>("Arithmetic");
    const QTreeWidgetItem& result = *steps.topLevelItem(steps.topLevelItemCount() - 1);
    EXPECT_NEAR(numberIn(result.text(2)), map.mapData().values[3], 1e-3) << layer;
    EXPECT_NEAR(numberIn(result.text(3)), find<MapPlot>("float").mapData().values[3], 1e-3)
        << layer;
  }
}

TEST_F(MicroscopeTest, PlotsAndTheTableExport) {
  openThreeFilters();
  show("Quantization");
  auto& zeroPoints = find<BarPlot>("Zero point per channel");
  EXPECT_EQ(exported(zeroPoints, "z.csv"), "\"index\",\"Zero point per channel\"\n0,0\n1,0\n2,0\n");
  EXPECT_THAT(exported(zeroPoints, "z.pdf"), StartsWith("%PDF"));
  EXPECT_THAT(exported(zeroPoints, "z.png"), StartsWith("\x89PNG"));
  EXPECT_THAT(exported(find<QTreeView>("Channels"), "t.csv"),
              testing::ContainsRegex("^\"channel\",\"scale\".*\n2,0.0(2|19999)[0-9]*,0,1,0,"));
}

TEST(CsvText, NamesStayText) {
  EXPECT_EQ(csvText("conv, \"1\""), "\"conv, \"\"1\"\"\"");
  EXPECT_EQ(csvText("=1+1"), "\"'=1+1\"");
  EXPECT_EQ(csvText("0123"), "\"'0123\"");
}

TEST_F(MicroscopeTest, OneOf4096ChannelsCanBePickedAndZoomedOn) {
  std::string weights;
  for (int i = 0; i < 4096; ++i)
    weights += (i ? "," : "") + std::string(i == 3001 ? "50.0" : "1.0");
  open(writeModel("wide.onnx",
                  "g (float[1,1,2,2] x) => (float[1,4096,2,2] y) <float[4096,1,1,1] w = {" +
                      weights + "}> { y = Conv(x, w) }"));
  choose("Precision", "dynamic");
  show("Quantization");
  auto& scales = find<BarPlot>("Weight scale per channel");
  clickAt(scales, scales.positionOf(3001));
  EXPECT_EQ(document_.channel(), 3001);

  turnWheelAt(scales, scales.positionOf(3001), 25);
  EXPECT_EQ(find<BarPlot>("Zero point per channel").zoom(), scales.zoom());
  clickAt(scales, scales.positionOf(3002));
  EXPECT_EQ(document_.channel(), 3002);

  QTest::mouseDClick(scales.childAt(scales.positionOf(3002)), Qt::LeftButton);
  EXPECT_EQ(scales.zoom(), (Interval{-0.5, 4095.5}));
}

TEST_F(MicroscopeTest, AQuantizedFileIsComparedWithItsDequantizedModel) {
  openThreeFilters();
  document_.exportTo(scratch_ / "three.tflite");
  settle();
  open(scratch_ / "three.tflite");
  show("Quantization");
  EXPECT_THAT(visibleText(), HasSubstr("came quantized"));
  // 28×28 floats go in, and three times as many come out.
  EXPECT_GE(find<BarPlot>("Live bytes per operator").barData().bars.back(), 3 * 28 * 28 * 4);

  click("Samples");
  type("Samples", demoPath("calibration/coat"));
  type("Mean", "0");
  type("Std", "1");
  settle();
  click("OK");
  show("Compare");
  EXPECT_THAT(visibleText(), HasSubstr("against the dequantized model"));
  auto& map = find<MapPlot>("dequantized model");
  clickAt(map, map.positionOf(14, 12));
  settle();
  EXPECT_EQ(find<QTreeWidget>("Arithmetic").headerItem()->text(3), "dequantized model");

  document_.exportTo(scratch_ / "copy.tflite");
  settle();
  EXPECT_EQ(must(readFile(scratch_ / "copy.tflite")), must(readFile(scratch_ / "three.tflite")));
}

TEST_F(MicroscopeTest, ACancelledExportWritesNothing) {
  openThreeFilters();
  std::stop_source stop;
  stop.request_stop();
  EXPECT_FALSE(exportAlone(*document_.conversion(), scratch_ / "three.tflite", {stop.get_token()}));
  EXPECT_FALSE(std::filesystem::exists(scratch_ / "three.tflite"));
}

TEST_F(MicroscopeTest, ClosingDuringAnExportAsksFirst) {
  openThreeFilters();
  document_.exportTo(scratch_ / "three.tflite");
  EXPECT_FALSE(window_.close());
  EXPECT_THAT(visibleText(), HasSubstr("An export has not finished"));
  click("Cancel");
  settle();
  EXPECT_TRUE(window_.isVisible());
  EXPECT_TRUE(std::filesystem::exists(scratch_ / "three.tflite"));
}

}  // namespace
}  // namespace lowerdeck::test
