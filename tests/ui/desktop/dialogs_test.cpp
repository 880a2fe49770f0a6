#include <QFileDialog>
#include <QHeaderView>
#include <QLabel>

#include "core/base/files.h"
#include "core/base/option_text.h"
#include "tests/ui/quick_demo.h"
#include "tests/ui/steps_fixture.h"
#include "ui/panels/quantization/channel_table.h"

namespace lowerdeck::test {
namespace {

using testing::HasSubstr;

TEST(OptionText, NamesControlsInPlaceOfFlags) {
  EXPECT_EQ(optionText("input-shape", "a.b=1,3,SIZE,SIZE"), "“Inputs” (Model Options)");
  EXPECT_EQ(optionText("target", "micro"), "“Target: TFLite Micro”");
  EXPECT_EQ(optionText("quantize", "none"), "“Precision: float”");
}

TEST_F(StepsTest, OptionsRefusesAShapeThatTheInputCannotHave) {
  open(writeModel("free.onnx", "g (float[1,3,H,W] x) => (float[1,3,H,W] y) { y = Relu(x) }"));
  choose("Target", "TFLite Micro");
  settle();
  const QModelIndex blocker = list().model()->index(0, 0, rowStarting("Blockers"));
  EXPECT_THAT(list().steps().entryOf(blocker).detail.toStdString(),
              HasSubstr("“Inputs” (Model Options)."));

  click("Model options…");
  type("x", "1, 4, 8, 8");

  EXPECT_FALSE(button("OK").isEnabled());
  EXPECT_THAT(visibleText(), HasSubstr("cannot be 1×4×8×8"));
}

TEST_F(StepsTest, OptionsScrollsForAModelWithManyInputs) {
  std::string inputs = "float[N] x";
  for (int i = 0; i < 40; ++i) inputs += fmt::format(", float[N] x{}", i);
  open(writeModel("many.onnx", "g (" + inputs + ") => (float[N] y) { y = Relu(x) }"));

  click("Model Options");

  EXPECT_LE(front().height(), window_.height());
}

TEST_F(StepsTest, BadLabelsAreReportedUnderTheirOwnField) {
  open(writeQuickDemo(scratch_));
  must(writeFileAtomically(scratch_ / "labels.txt", "1\n2\n"));

  press(Qt::CTRL | Qt::Key_D);
  type("Labels", scratch_ / "labels.txt");
  settle();

  EXPECT_THAT(find<QLabel>("Labels status").text().toStdString(),
              HasSubstr("2 labels for 30 samples"));
  EXPECT_EQ(find<QLabel>("Samples status").text(), "30 samples");
  EXPECT_FALSE(button("OK").isEnabled());
}

TEST_F(StepsTest, TheFileDialogsColumnsHoldTheirText) {
  openBlock();
  press(QKeySequence::Open);
  auto& files = *front().findChild<QTreeView*>("treeView");
  dynamic_cast<QFileDialog&>(front()).setViewMode(QFileDialog::Detail);
  waitUntil([&] { return files.model()->rowCount(files.rootIndex()) > 0; });
  settle();

  for (int column = 0; column < files.header()->count(); ++column) {
    EXPECT_GE(files.columnWidth(column),
              static_cast<QAbstractItemView&>(files).sizeHintForColumn(column));
  }
  EXPECT_LE(files.header()->length(), files.viewport()->width());
}

TEST_F(StepsTest, Float16ChannelsHaveNoScale) {
  openBlock();
  choose("Precision", "fp16");
  click("Quantization");
  settle();

  const int scale = static_cast<int>(ChannelTableModel::Column::Scale);
  EXPECT_EQ(find<ChannelTable>().model()->index(0, scale).data().toString(), "–");
}

}  // namespace
}  // namespace lowerdeck::test
