#include <gmock/gmock.h>

#include <QDataStream>
#include <QLabel>
#include <QListView>
#include <QTabBar>
#include <QTextBrowser>

#include "tests/ui/quick_demo.h"
#include "tests/ui/results_fixture.h"
#include "ui/panels/compare/task/confusion_table.h"
#include "ui/panels/compare/task/picture_grid.h"
#include "ui/plots/curve_plot.h"
#include "ui/theme/text_table.h"

namespace lowerdeck::test {
namespace {

using testing::HasSubstr;

class TaskTest : public ResultsTest {
 protected:
  void showTab(const QString& name) {
    auto& bar = find<QTabBar>();
    for (int tab = 0; tab < bar.count(); ++tab) {
      if (bar.tabText(tab) == name) clickAt(bar, bar.tabRect(tab).center());
    }
    settle();
  }

  void trigger(const QString& text) {
    for (QAction* action : window_.findChildren<QAction*>()) {
      if (action->text() == text) action->trigger();
    }
    settle();
  }

  // A tone that swells, as 16-bit mono at 16 kHz.
  std::filesystem::path writeSound(int32_t length) const {
    QByteArray bytes;
    QDataStream out(&bytes, QIODevice::WriteOnly);
    out.setByteOrder(QDataStream::LittleEndian);
    out.writeRawData("RIFF", 4);
    out << 36 + 2 * length;
    out.writeRawData("WAVEfmt ", 8);
    out << 16 << int16_t{1} << int16_t{1} << 16000 << 32000 << int16_t{2} << int16_t{16};
    out.writeRawData("data", 4);
    out << 2 * length;
    for (int32_t i = 0; i < length; ++i) out << static_cast<int16_t>(100 * i * std::sin(i));
    must(writeFileAtomically(scratch_ / "tone.wav", bytes.toStdString()));
    return scratch_ / "tone.wav";
  }
};

TEST_F(TaskTest, SoundGoesFromTheDialogToItsCurves) {
  open(writeModel("vad.onnx", R"(
      g (float[1,4] x, float[1,2] h) => (float[1,1] y, float[1,2] hn)
        <float[4,2] w = {1, -2, 0.5, 1, -1, 0.3, 2, 1}, float[2,1] v = {2, -1}> {
        m = MatMul(x, w) a = Add(m, h) hn = Tanh(a) l = MatMul(hn, v) y = Sigmoid(l) })"));
  choose("Precision", "int8");
  type("Calibration", writeSound(202).string());
  settle();
  EXPECT_THAT(visibleText(), HasSubstr("“State: h=hn”"));
  type("Hop", "2");
  click("Use these");
  settle();
  click("OK");
  show("Compare");

  auto& curves = find<CurvePlot>();
  EXPECT_EQ(curves.curveData().scores[1].size(), 100);  // (202 - 4) / 2 + 1
  EXPECT_EQ(curves.curveData().secondsPerFrame, 2.0 / 16000);
  EXPECT_EQ(document_.sample(), document_.evaluation()->comparison.samplesWorstFirst()[0]);
  clickAt(curves, curves.positionOf(41));
  EXPECT_EQ(find<QListView>("Sample list").currentIndex().data(), "tone.wav[41]");
}

TEST_F(TaskTest, MasksAreShownAndAClickOnTheOutputOpensItsWorstSample) {
  const Recipe recipe{.model = writeModel("mask.onnx", R"(
                        g (float[1,1,28,28] x) => (float[1,1,28,28] y)
                          <float[1,1,1,1] w = {0.03}, float[1] b = {-3}> { c = Conv(x, w, b) y = Sigmoid(c) })"),
                      .quantize = Precision::Int8,
                      .calibration = demoPath("calibration/coat"),
                      .preprocessing = {.mean = {0}, .std = {1}}};
  must(saveRecipe(recipe, scratch_ / "mask.json"));
  open(scratch_ / "mask.json");
  show("Compare");

  EXPECT_EQ(find<QLabel>("Task").text(), "segment");
  EXPECT_EQ(find<PictureGrid>().pictures().size(), 3);
  auto& outputs = find<TextTable>("Outputs");
  clickRow(outputs, outputs.model()->index(0, 0));
  settle();
  const OutputComparison& output = document_.evaluation()->comparison.outputs[0];
  EXPECT_EQ(document_.sample(), output.worstSample);
  EXPECT_EQ(document_.timeline().result().node(document_.selection()).kind(), OpKind::Sigmoid);
  EXPECT_THAT(visibleText(), HasSubstr("Error per channel"));
}

TEST_F(TaskTest, RunsAreKeptAndTheSampleOutlastsThem) {
  open(writeQuickDemo(scratch_));
  show("Compare");
  auto& samples = find<QListView>("Sample list");
  clickRow(samples, samples.model()->index(3, 0));
  const QVariant chosen = samples.currentIndex().data();

  choose("Precision", "int16");
  waitUntil([&] { return !document_.isStale(); });
  EXPECT_TRUE(samples.isVisible());
  settle();
  showTab("Runs");

  auto& runs = find<TextTable>("Runs");
  EXPECT_EQ(columnOf(runs, 0), QStringList({"1. int8, repair none", "2. int16, repair none"}));
  clickRow(runs, runs.model()->index(0, 0));
  settle();
  EXPECT_EQ(document_.recipe().quantize, Precision::Int8);
  EXPECT_EQ(runs.topLevelItemCount(), 2);
  EXPECT_EQ(samples.currentIndex().data(), chosen);
}

TEST_F(TaskTest, AClassifierHasNamedAnswersAndAConfusionMatrix) {
  openDemo();
  show("Compare");
  showTab("Sample");

  EXPECT_THAT(columnOf(find<TextTable>("Answers"), 0).join(',').toStdString(),
              HasSubstr(" (the label)"));
  const auto& matrix = find<ConfusionTable>();
  int right = 0;
  for (int row = 0; row < matrix.rowCount(); ++row) right += matrix.item(row, row)->text().toInt();
  EXPECT_EQ(matrix.rowCount(), 10);
  EXPECT_DOUBLE_EQ(right / 300.0, document_.evaluation()->comparison.accuracy->convertedTop1);
  EXPECT_THAT(visibleText(), testing::Not(HasSubstr("▲ ")));
}

TEST_F(TaskTest, GatesAreCheckedAndTheReportIsSaved) {
  open(writeQuickDemo(scratch_));
  trigger("Gates and &Report…");
  type("Size, KB, at most", "1");
  EXPECT_THAT(find<QLabel>("Gates").text().toStdString(), HasSubstr("✗ Missed"));

  click("Save the report…");
  answerFileDialog(scratch_ / "report.html");
  settle();

  EXPECT_THAT(must(readFile(scratch_ / "report.html")), HasSubstr("Missed --max-size"));
}

TEST_F(TaskTest, HelpOpensTheManual) {
  trigger("&Manual");

  const auto* pages = window_.findChild<QTextBrowser*>();
  ASSERT_NE(pages, nullptr);
  EXPECT_THAT(pages->toPlainText().toStdString(), HasSubstr("Start with the guides"));
}

}  // namespace
}  // namespace lowerdeck::test
