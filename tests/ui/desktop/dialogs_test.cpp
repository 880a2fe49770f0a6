#include <QFileDialog>
#include <QHeaderView>
#include <QLabel>

#include "core/base/files.h"
#include "tests/ui/quick_demo.h"
#include "tests/ui/steps_fixture.h"
#include "ui/panels/quantization/channel_table.h"
#include "ui/theme/wording.h"

namespace lowerdeck::test {
namespace {

using testing::HasSubstr;

TEST(WindowText, NamesControlsInPlaceOfFlags) {
  EXPECT_EQ(windowText("Not fixed. Give it with --input-shape a.b=1,3,SIZE,SIZE."),
            "Not fixed. Give it in Model Options.");
  EXPECT_EQ(windowText("It is now 1; --input-shape sets another."),
            "It is now 1; Model Options sets another.");
  EXPECT_EQ(windowText("Convert with --target litert, or replace it."),
            "Convert with Target LiteRT, or replace it.");
  EXPECT_EQ(windowText("Unused, since --quantize is none."), "Unused, since Precision is float.");
  EXPECT_EQ(windowText("'--target' in a--samples/x.npy"), "'--target' in a--samples/x.npy");
}

TEST_F(StepsTest, OptionsRefusesAShapeThatTheInputCannotHave) {
  open(writeModel("free.onnx", "g (float[1,3,H,W] x) => (float[1,3,H,W] y) { y = Relu(x) }"));
  const QModelIndex blocker = list().model()->index(0, 0, rowStarting("Blockers"));
  EXPECT_THAT(list().steps().entryOf(blocker).detail.toStdString(), HasSubstr("in Model Options."));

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

  EXPECT_THAT(find<QLabel>("Labels status").text().toStdString(), HasSubstr("labels.txt"));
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
