#include <QLabel>
#include <QListView>

#include "core/base/files.h"
#include "tests/ui/steps_fixture.h"
#include "ui/plots/bar_plot.h"
#include "ui/plots/map_plot.h"

namespace lowerdeck::test {
namespace {

using testing::Contains;
using testing::HasSubstr;

// From the demo's .onnx to an int8 file, with nothing but the mouse and the keyboard.
class WholeJobTest : public StepsTest {
 protected:
  void openAndInspect() {
    click("Open…");
    answerFileDialog(demoPath("fashion.onnx"));
    settleView();
    EXPECT_THAT(rowsOf("Inputs"), Contains("image | 1×1×28×28"));
  }

  void stepThroughTheFusePass() {
    const PassRecord fuse = pass("fuse");
    clickListRow("Fuse");
    EXPECT_EQ(document_.cursor().before, fuse.begin);
    EXPECT_EQ(document_.cursor().after, fuse.end);
    for (int64_t step = fuse.begin; step < fuse.end; ++step) {
      click("Next Step");
      ASSERT_EQ(document_.cursor(), Cursor::atStep(step));
      EXPECT_THAT(visibleText(), HasSubstr(document_.timeline().step(step).patch.reason));
    }
    click("Previous Step");
    settleView();
    EXPECT_EQ(document_.cursor(), Cursor::atStep(fuse.end - 2));

    clickNode(after(), document_.timeline().step(fuse.end - 2).patch.added.at(0)->id);
    EXPECT_THAT(rowsOf("Attributes"), Contains(testing::StartsWith("kernel")));
  }

  void quantize() {
    choose("Precision", "int8");
    type("Calibration", demoPath("calibration"));
    type("Samples", demoPath("test"));
    type("Mean", "127.5");
    type("Std", "127.5");
    press(Qt::Key_Return);
    settle();
    EXPECT_EQ(button("Samples").text(), "Samples: 100 + 300…");
  }

  void readTheScales() {
    press(QKeySequence("Ctrl+2"));
    settle();
    auto& layers = find<TextTable>("Layers");
    const Node& clicked = document_.timeline().result().node(document_.selection());
    EXPECT_EQ(layers.currentItem()->text(0).toStdString(), clicked.name);

    clickRow(layers, layers.model()->index(0, 0));
    settle();
    // The stem has 16 filters, and its input spans [-1, 1] in 255 steps.
    EXPECT_EQ(find<BarPlot>("Weight scale per channel").barData().bars.size(), 16);
    EXPECT_EQ(find<QTreeView>("Channels").model()->rowCount(), 16);
    EXPECT_THAT(rowsOf("Scales of the layer"), Contains(testing::StartsWith("input | 0.007843")));
  }

  void compare() {
    press(QKeySequence("Ctrl+3"));
    settle();
    const double floatTop1 = find<QLabel>("Float top-1").text().chopped(1).toDouble();
    EXPECT_GT(floatTop1, 90);
    EXPECT_NEAR(find<QLabel>("int8 top-1").text().chopped(1).toDouble(), floatTop1, 1);
    EXPECT_EQ(find<MapPlot>("difference").mapData().rows, 28);

    const Comparison& comparison = document_.evaluation()->comparison;
    const int64_t first = comparison.samplesWorstFirst().front();
    EXPECT_EQ(comparison.answers[first].changed(), comparison.changedAnswers() > 0);
    EXPECT_EQ(find<QListView>("Sample list").currentIndex().data().toString().toStdString(),
              document_.evaluation()->samples.name(first));
  }

  void exportAndRepeatWithoutTheWindow() {
    press(QKeySequence("Ctrl+E"));
    answerFileDialog(scratch_ / "window");
    settle();
    EXPECT_THAT(visibleText(), HasSubstr("Exported window.tflite"));
    press(QKeySequence::Save);
    answerFileDialog(scratch_ / "job.json");

    const ProgramRun run = runProgram(
        "lowerdeck-cli", {"convert", scratch_ / "job.json", "-o", scratch_ / "cli.tflite"});
    ASSERT_EQ(run.status, 0) << run.errors;
    EXPECT_TRUE(must(readFile(scratch_ / "window.tflite")) ==
                must(readFile(scratch_ / "cli.tflite")));
  }
};

TEST_F(WholeJobTest, FromOpeningToExport) {
  openAndInspect();
  ASSERT_NO_FATAL_FAILURE(stepThroughTheFusePass());
  quantize();
  readTheScales();
  compare();
  exportAndRepeatWithoutTheWindow();
}

}  // namespace
}  // namespace lowerdeck::test
