#include <QComboBox>
#include <QLabel>

#include "tests/ui/quick_demo.h"
#include "ui/shell/samples_dialog.h"

namespace lowerdeck::test {
namespace {

using testing::HasSubstr;
using testing::Not;
using SettingsTest = WindowTest;

TEST_F(SettingsTest, Int8WithoutSamplesAsksForThem) {
  open(demoPath("fashion.onnx"));
  choose("Precision", "int8");
  ASSERT_TRUE(qobject_cast<SamplesDialog*>(&front()));
  click("Cancel");

  EXPECT_EQ(find<QComboBox>("Precision").currentText(), "float");
  EXPECT_FALSE(document_.history().canUndo());
}

TEST_F(SettingsTest, TheSamplesDialogShowsErrorsInPlace) {
  open(demoPath("fashion.onnx"));
  click("Samples");
  type("Calibration", scratch_ / "nowhere");
  settle();
  EXPECT_THAT(find<QLabel>("Calibration status").text().toStdString(), HasSubstr("No such file"));
  EXPECT_FALSE(button("OK").isEnabled());

  type("Calibration", demoPath("calibration"));
  type("Std", "wide");
  settle();
  EXPECT_THAT(find<QLabel>("Error").text().toStdString(), HasSubstr("Std: 'wide' is not a number"));
  EXPECT_FALSE(button("OK").isEnabled());

  // Fashion-MNIST's pixels run from 0 to 255.
  type("Std", "255");
  settle();
  EXPECT_THAT(visibleText(), HasSubstr("100 samples"));
  EXPECT_THAT(visibleText(), HasSubstr("values from 0 to 1,"));
  EXPECT_FALSE(find<QLabel>("Preview 8").pixmap().isNull());
  EXPECT_TRUE(button("OK").isEnabled());
}

TEST_F(SettingsTest, FreeDimensionsLeadToTheModelOptions) {
  open(writeModel("free.onnx", R"(
    g (float[1,3,H,W] x, float[4,3,3,3] w_f) => (float[1,4,A,B] y) { y = Conv(x, w_f) })"));
  choose("Target", "TFLite Micro");
  settle();
  EXPECT_THAT(visibleText(), HasSubstr("Input 'x' is float32 1×3×?×?"));

  click("Model options…");
  type("x", "1, 3, 8, tall");
  EXPECT_FALSE(button("OK").isEnabled());
  type("x", "1x3x8x6");
  click("OK");
  settle();

  EXPECT_THAT(visibleText(), Not(HasSubstr("No .tflite yet")));
  const Graph& result = document_.timeline().result();
  EXPECT_EQ(result.shape(result.outputs()[0].value), (Shape{1, 6, 4, 4}));

  press(QKeySequence::Undo);
  settle();
  EXPECT_THAT(visibleText(), HasSubstr("No .tflite yet"));
}

TEST_F(SettingsTest, CancelStopsTheWorkAndRunAgainFinishesIt) {
  open(writeQuickDemo(scratch_));
  choose("Target", "TFLite Micro");
  click("Cancel");
  settle();
  EXPECT_THAT(visibleText(), HasSubstr("was cancelled"));
  EXPECT_FALSE(document_.evaluation());

  click("Run again");
  settle();

  EXPECT_THAT(visibleText(), Not(HasSubstr("was cancelled")));
  const Graph& result = document_.timeline().result();
  EXPECT_EQ(result.type(result.inputs()[0].value).element, ElementType::Int8);
  EXPECT_TRUE(document_.evaluation());
}

}  // namespace
}  // namespace lowerdeck::test
