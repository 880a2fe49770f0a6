#include <QComboBox>

#include "tests/ui/results_fixture.h"
#include "ui/plots/bar_plot.h"

namespace lowerdeck::test {
namespace {

using testing::DoubleNear;
using testing::HasSubstr;
using testing::Pointwise;
using LayerSettingsTest = ResultsTest;

TEST_F(LayerSettingsTest, AnOverrideCanBeUndoneAndRunsNoSamples) {
  openThreeFilters();
  show("Quantization");
  const auto calibration = document_.conversion()->calibration;
  const Cursor quantizePass =
      Cursor::atPass(document_.timeline(), std::ssize(document_.timeline().passes()) - 1);
  document_.setCursor(quantizePass);
  const auto& scales = find<BarPlot>("Weight scale per channel").barData().bars;

  turnWheelAt(find<QComboBox>("Scales"), {20, 10}, -1);
  EXPECT_FALSE(document_.history().canUndo());
  choose("Scales", "per tensor");
  settle();
  EXPECT_THAT(scales, Pointwise(DoubleNear(1e-8), {0.02, 0.02, 0.02}));
  EXPECT_EQ(document_.conversion()->calibration, calibration);
  EXPECT_EQ(document_.cursor().index, quantizePass.index);

  press(QKeySequence::Undo);
  settle();
  EXPECT_THAT(scales, Pointwise(DoubleNear(1e-8), {0.01, 0.001, 0.02}));
  EXPECT_EQ(find<QComboBox>("Scales").currentText(), "per channel");

  click("Samples");
  settle();
  click("OK");
  settle();
  EXPECT_NE(document_.conversion()->calibration, calibration);
}

TEST_F(LayerSettingsTest, WhatTheTargetForbidsIsDisabledWithItsReason) {
  openThreeFilters();
  show("Quantization");
  auto& symmetry = find<QComboBox>("Symmetry");
  const QModelIndex asymmetric = symmetry.model()->index(symmetry.findText("asymmetric"), 0);
  EXPECT_FALSE(asymmetric.flags().testFlag(Qt::ItemIsEnabled));
  EXPECT_TRUE(
      asymmetric.data(Qt::ToolTipRole).toString().contains("asymmetric", Qt::CaseInsensitive));

  choose("Target", "NeuroPilot");
  settle();
  EXPECT_TRUE(asymmetric.flags().testFlag(Qt::ItemIsEnabled));
  // These weights fit symmetric codes exactly, and keep them until asked otherwise.
  EXPECT_EQ(symmetry.currentText(), "symmetric");
  choose("Symmetry", "asymmetric");
  settle();
  // A channel with one positive weight starts at 0, and one with a negative weight ends there.
  EXPECT_THAT(find<BarPlot>("Zero point per channel").barData().dots,
              testing::ElementsAre(-128, -128, 127));
}

TEST_F(LayerSettingsTest, ALayerMadeFloatStaysListedAndCanBeReset) {
  openThreeFilters();
  show("Quantization");
  choose("Weights", "float");
  settle();
  EXPECT_EQ(find<QComboBox>("Activations").currentText(), "float");

  click("Reset layer");
  settle();
  EXPECT_TRUE(document_.recipe().quantization.layers.empty());
  EXPECT_EQ(find<QComboBox>("Activations").currentText(), "int8");
}

TEST_F(LayerSettingsTest, DraggingALimitSetsTheOutputRange) {
  openThreeFilters();
  show("Quantization");
  const BarData& ranges = find<BarPlot>("Output range per channel").barData();
  EXPECT_THAT(ranges.bars, Pointwise(DoubleNear(1e-3), {1.27 * 255, 0.127 * 255, 0.0}));
  EXPECT_THAT(ranges.lows, Pointwise(DoubleNear(1e-3), {0.0, 0.0, -2.54 * 255}));

  auto& histogram = find<BarPlot>("Output activation");
  drag(histogram, histogram.positionOfKey(histogram.barData().limits->high),
       histogram.positionOfKey(100));
  settle();

  // A pixel and a step are each about 3 wide.
  EXPECT_NEAR(histogram.barData().limits->high, 100, 5);
  EXPECT_NEAR(histogram.barData().limits->low, -2.54 * 255, 5);
  EXPECT_EQ(find<QComboBox>("Range from").placeholderText(), "your limits");

  choose("Range from", "min and max");
  settle();
  EXPECT_NEAR(histogram.barData().limits->high, 1.27 * 255, 2);
}

TEST_F(LayerSettingsTest, DynamicRangeNeedsNoSamplesAndFollowsTheOptions) {
  open(demoPath("fashion.onnx"));
  show("Quantization");
  choose("Precision", "dynamic");
  settle();
  ASSERT_EQ(&front(), &window_);
  EXPECT_EQ(find<QComboBox>("Activations").currentText(), "float");
  EXPECT_THAT(visibleText(), HasSubstr("does not run"));

  click("Model Options");
  choose("Weight scales", "per tensor");
  click("OK");
  settle();
  const auto& scales = find<BarPlot>("Weight scale per channel").barData().bars;
  EXPECT_THAT(scales, testing::Each(scales.at(0)));
}

}  // namespace
}  // namespace lowerdeck::test
