#include <QAction>
#include <QDialog>
#include <QTextBrowser>
#include <QTreeView>

#include "core/base/files.h"
#include "core/samples/arrays/npy.h"
#include "tests/ui/window_fixture.h"
#include "ui/canvas/graph_canvas.h"
#include "ui/theme/text_table.h"

namespace lowerdeck::test {
namespace {

using testing::HasSubstr;

class Handover : public WindowTest {
 protected:
  void chooseFromMenu(const QString& start) {
    for (QAction* action : window_.findChildren<QAction*>()) {
      if (!action->text().remove('&').startsWith(start) || !action->isEnabled()) continue;
      action->trigger();
      // The fixture works in the modal dialog.
      auto* dialog = window_.findChildren<QDialog*>().constLast();
      if (dialog->isModal()) return;
      dialog->hide();
      dialog->open();
      return;
    }
    throw std::runtime_error("No such menu item is enabled.");
  }

  std::filesystem::path writeNetwork(const std::string& name, const std::string& pads,
                                     const std::string& tail) {
    return writeModel(name,
                      "g (float[1,2,8,8] x, float[8,2,3,3] w_first, float[8,8,3,3] w_second)"
                      " => (float[1,8,8,8] y) {"
                      "  first = Conv<pads = [1, 1, 1, 1]>(x, w_first)  relu = Relu(first)"
                      "  second = Conv<pads = [" +
                          pads + "]>(relu, w_second)" + tail + "}");
  }

  void cli(const std::vector<std::string>& arguments) {
    const ProgramRun run = runProgram("lowerdeck-cli", arguments);
    ASSERT_EQ(run.status, 0) << run.errors;
  }
};

TEST_F(Handover, TwoFilesAreShownWithTheirDifferencesAndWhereTheyPart) {
  const auto first = writeNetwork("a.onnx", "1, 1, 1, 1", " y = Tanh(second)");
  const auto second = writeNetwork("b.onnx", "0, 0, 2, 2", " extra = Neg(second)  y = Tanh(extra)");
  must(writeFileAtomically(scratch_ / "x.npy", must(writeNpy(seededFloats({1, 2, 8, 8}, 1)))));

  chooseFromMenu("Compare Two Files");
  type("First file", first);
  type("Second file", second);
  type("Samples", scratch_ / "x.npy");
  click("Compare");
  settle();

  EXPECT_THAT(visibleText(), HasSubstr("3 nodes the same, 1 changed, 1 only in the second."));
  EXPECT_THAT(visibleText(), HasSubstr("they first differ at 'second'"));
  auto& details = find<QTextBrowser>("Details");
  EXPECT_THAT(details.toPlainText().toStdString(),
              HasSubstr("pads\nFirst  1, 1, 1, 1\nSecond  0, 0, 2, 2"));
  auto& canvas = *front().findChildren<GraphCanvas*>().constLast();
  EXPECT_EQ(canvas.content().frame->marked().size(), 2U);

  auto& list = find<QTreeView>("Differences");
  ASSERT_EQ(list.model()->rowCount(), 2);
  clickRow(list, list.model()->index(1, 0));
  EXPECT_THAT(details.toPlainText().toStdString(), HasSubstr("First  none\nSecond  extra"));
  settle();
  clickAt(canvas, canvas.rectOf(NodeId{2}).center().toPoint());
  EXPECT_EQ(list.currentIndex().row(), 0);
}

TEST_F(Handover, AFileThatCannotBeComparedIsNamed) {
  open(writeNetwork("a.onnx", "1, 1, 1, 1", " y = Tanh(second)"));

  chooseFromMenu("Compare Two Files");
  type("Second file", scratch_ / "missing.tflite");
  click("Compare");
  settle();

  EXPECT_THAT(visibleText(), HasSubstr("missing.tflite: cannot open it"));
}

TEST_F(Handover, AStepAndABundleHaveTheBytesOfTheCommandLine) {
  const auto model = writeNetwork("net.onnx", "1, 1, 1, 1", " y = Tanh(second)");
  open(model);
  document_.setCursor(Cursor::atStep(2));
  create_directory(scratch_ / "window");

  chooseFromMenu("Export This Step");
  answerFileDialog(scratch_ / "window/step.onnx");
  settle();
  chooseFromMenu("Export a Bundle");
  answerFileDialog(scratch_ / "window");
  settle();

  cli({"convert", model, "--bundle", scratch_ / "cli"});
  cli({"convert", model, "--step", "3", "-o", scratch_ / "cli/step.onnx"});
  for (const auto& file : std::filesystem::directory_iterator(scratch_ / "cli")) {
    EXPECT_EQ(must(readFile(scratch_ / "window" / file.path().filename())), must(readFile(file)));
  }
}

TEST_F(Handover, TheStepThatWasShownIsExportedThoughAnotherConversionArrives) {
  const auto model = writeNetwork("net.onnx", "1, 1, 1, 1", " y = Tanh(second)");
  open(model);
  document_.setCursor(Cursor::atStep(2));

  chooseFromMenu("Export This Step");
  Recipe edited = document_.recipe();
  edited.edits.emplace_back(edit::RenameTensor{"y", "scores"});
  document_.setRecipe(edited);
  settle();
  answerFileDialog(scratch_ / "window.onnx");
  settle();

  cli({"convert", model, "--step", "3", "-o", scratch_ / "cli.onnx"});
  EXPECT_EQ(must(readFile(scratch_ / "window.onnx")), must(readFile(scratch_ / "cli.onnx")));
}

TEST_F(Handover, ADumpWithTheOtherRoundingIsExplainedAndItsLayerSelected) {
  const std::string picture = std::filesystem::directory_iterator(
                                  std::filesystem::directory_iterator(demoPath("test"))->path())
                                  ->path();
  cli({"convert", demoPath(), "-o", scratch_ / "m.tflite"});
  cli({"run", scratch_ / "m.tflite", "--inputs", picture, "--mean", "127.5", "--std", "127.5",
       "--rounding", "single", "--all-tensors", "-o", scratch_ / "dump.npz"});
  open(scratch_ / "m.tflite");

  chooseFromMenu("Check a Board Dump");
  type("Dump", scratch_ / "dump.npz");
  click("Check");
  settle();

  EXPECT_THAT(visibleText(), HasSubstr("The other rounding explains it"));
  EXPECT_EQ(document_.timeline().result().node(document_.selection()).name,
            find<TextTable>("Dumped tensors").currentItem()->text(0).toStdString());

  click("Use the other rounding");
  settle();

  EXPECT_EQ(document_.recipe().rounding, Rounding::Single);
  EXPECT_THAT(visibleText(), HasSubstr("The board agrees with ours"));
}

}  // namespace
}  // namespace lowerdeck::test
