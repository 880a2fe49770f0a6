#include <QClipboard>
#include <QDir>
#include <QProcess>
#include <QTreeWidget>

#include "core/base/files.h"
#include "core/samples/arrays/npy.h"
#include "core/tflite/targets.h"
#include "tests/ui/edit/edit_fixture.h"

namespace lowerdeck::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class SessionTest : public EditTest {
 protected:
  void addEdit(const Edit& edit) {
    Recipe recipe = document_.recipe();
    recipe.edits.push_back(edit);
    document_.setRecipe(recipe);
    settle();
  }
  void waitForText(const std::string& text) {
    waitUntil([&] { return visibleText().find(text) != std::string::npos; });
  }
  std::string exportAs(const std::string& name) {
    click("Export…");
    answerFileDialog(scratch_ / name);
    waitUntil([this] { return !document_.isExporting(); });
    return must(readFile(scratch_ / name));
  }
  // What a crash would leave: the files of a window that had unsaved changes, but not its lock.
  void leaveCrashedCopy(const std::filesystem::path& path, const Edit& edit) {
    Document document;
    MainWindow window(document);
    window.startRecovery(scratch_ / "live");
    document.open(path);
    waitUntil([&] { return document.isOpen(); });
    Recipe recipe = document.recipe();
    recipe.edits.push_back(edit);
    document.setRecipe(recipe);
    create_directory(scratch_ / "left");
    for (const auto& file : std::filesystem::directory_iterator(scratch_ / "live")) {
      if (file.path().extension() != ".lock") copy(file, scratch_ / "left");
    }
  }
  qsizetype copiesIn(const std::string& folder) const {
    return QDir(scratch_ / folder).entryList({"*.json"}).size();
  }
};

TEST_F(SessionTest, TheCopiedCommandWritesTheSameFile) {
  openSource(SourceKind::OnnxToInt8);
  choose("Target", "TFLite Micro");
  addEdit(edit::RenameTensor{"y", R"(it's "$HOME" ü)"});
  addEdit(edit::SetScale{"sum", {}, 0.1, -3});

  pickInMenu("File", "Copy as Command");

  QProcess shell;
  shell.setWorkingDirectory((scratch_ / "").c_str());
  QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
  environment.insert("PATH", QApplication::applicationDirPath());
  shell.setProcessEnvironment(environment);
  shell.start("/bin/sh", {"-c", QApplication::clipboard()->text()});
  ASSERT_TRUE(shell.waitForFinished(-1));
  ASSERT_EQ(shell.exitCode(), 0) << shell.readAllStandardError().toStdString();
  EXPECT_TRUE(must(readFile(scratch_ / "m_int8.tflite")) == exportAs("window.tflite"));
}

TEST_F(SessionTest, UnsavedWorkIsRecoveredOnTopOfItsRecipe) {
  const std::filesystem::path recipe = writeEditedModel(scratch_, SourceKind::OnnxToInt8);
  leaveCrashedCopy(recipe, edit::AddOutput{"mix"});
  EXPECT_EQ(copiesIn("live"), 0) << "A window that closes leaves nothing.";

  window_.startRecovery(scratch_ / "left");
  EXPECT_THAT(visibleText(), HasSubstr("unsaved changes to the recipe of m.onnx"));
  click("Recover");
  settle();

  EXPECT_TRUE(document_.recipe().edits == std::vector<Edit>{edit::AddOutput{"mix"}});
  EXPECT_EQ(document_.recipePath(), recipe);
  EXPECT_TRUE(window_.isWindowModified());
  EXPECT_EQ(copiesIn("left"), 1);
  press(QKeySequence::Save);
  EXPECT_EQ(copiesIn("left"), 0);
}

TEST_F(SessionTest, WorkWhoseModelIsGoneStaysOnOfferUntilItIsDiscarded) {
  leaveCrashedCopy(writeEditedModel(scratch_, SourceKind::Onnx), edit::AddOutput{"mix"});
  remove(scratch_ / "m.onnx");
  window_.startRecovery(scratch_ / "left");

  click("Recover");
  settle();
  EXPECT_THAT(visibleText(), HasSubstr("could not be opened"));
  click("OK");
  EXPECT_EQ(copiesIn("left"), 1);

  click("Discard");
  EXPECT_EQ(copiesIn("left"), 0);
}

TEST_F(SessionTest, DiscardedWorkDoesNotReturnWithItsModel) {
  leaveCrashedCopy(writeEditedModel(scratch_, SourceKind::Onnx), edit::AddOutput{"mix"});
  remove(scratch_ / "m.onnx");
  window_.startRecovery(scratch_ / "left");
  click("Recover");
  settle();
  click("OK");
  click("Discard");

  openSource();

  EXPECT_TRUE(document_.recipe().edits.empty());
}

TEST_F(SessionTest, TheWorkOfALivingWindowIsNotOffered) {
  window_.startRecovery(scratch_ / "live");
  openSource();
  addEdit(edit::AddOutput{"mix"});

  Document document;
  MainWindow other(document);
  other.startRecovery(scratch_ / "live");

  EXPECT_EQ(copiesIn("live"), 1);
  for (const QAbstractButton* button : other.findChildren<QAbstractButton*>()) {
    EXPECT_NE(button->text(), "Recover");
  }
}

TEST_F(SessionTest, AChangedSourceIsOfferedAndTheRecipeReplaysOnIt) {
  openSource();
  addEdit(edit::RenameTensor{"y", "scores"});
  const std::string before = exportsOf(*document_.conversion());

  writeModel("m.onnx", "g (float[1,4] x) => (float[1,4] y) { y = Relu(x) }");
  waitForText("m.onnx has changed on disk");
  EXPECT_TRUE(exportsOf(*document_.conversion()) == before);
  click("Reload");
  settle();

  EXPECT_THAT(opNames(document_.timeline().source()), testing::ElementsAre("onnx.Relu"));
  EXPECT_EQ(document_.timeline().result().outputs().at(0).name, "scores");
  EXPECT_TRUE(document_.history().canUndo());

  must(writeFileAtomically(scratch_ / "m.onnx", "half written"));
  waitForText("m.onnx has changed on disk");
  click("Reload");
  settle();
  EXPECT_THAT(visibleText(), HasSubstr("could not be reloaded"));
  EXPECT_EQ(document_.timeline().source().nodeCount(), 1);
}

TEST_F(SessionTest, AChangedArrayIsOfferedToo) {
  const auto writeWeights = [this](uint32_t seed) {
    must(writeFileAtomically(scratch_ / "w.npy", must(writeNpy(seededFloats({3, 3, 1, 1}, seed)))));
  };
  openSource();
  writeWeights(1);
  addEdit(edit::ReplaceConstant{"w_b", scratch_ / "w.npy"});

  writeWeights(2);
  waitForText("w.npy has changed on disk");
  click("Reload");
  settle();

  const Graph& edited = document_.timeline().edited();
  EXPECT_EQ(edited.constant(nodeNamed(edited, "mix").input(1)).load().toFloats(),
            seededFloats({3, 3, 1, 1}, 2).toFloats());
}

TEST_F(SessionTest, TheSourceChangesOnlyWhenItIsExportedOver) {
  openSource(SourceKind::FloatTflite);
  const std::string source = must(readFile(scratch_ / "m.tflite"));
  addEdit(edit::InsertNode{"TANH", "", "mix"});
  must(document_.saveRecipeAs(scratch_ / "r.json"));
  const std::string edited = exportAs("other.tflite");
  EXPECT_TRUE(must(readFile(scratch_ / "m.tflite")) == source);

  document_.exportTo(scratch_ / "m.tflite");
  settle();
  EXPECT_TRUE(must(readFile(scratch_ / "m.tflite")) == source);
  click("Replace it");
  waitForText("The export has replaced the source");
  EXPECT_TRUE(must(readFile(scratch_ / "m.tflite")) == edited);
  addEdit(edit::AddOutput{"sum"});
  click("Reload");
  settle();

  EXPECT_TRUE(document_.recipe().edits == std::vector<Edit>{edit::AddOutput{"sum"}})
      << "The first edit must not be made twice, nor the second be lost.";
  EXPECT_EQ(std::ranges::count(opNames(document_.timeline().edited()), "tfl.TANH"), 1);
  EXPECT_TRUE(window_.isWindowModified()) << "The saved recipe still has the edit.";
  EXPECT_THAT(visibleText(), Not(HasSubstr("changed on disk")));
}

// tests/conformance/commands/test_edits.py runs the command line's file in TFLite Micro.
TEST_F(SessionTest, UltrafaceLosesItsDecodingAndTakesPixels) {
  const auto corpus = sharedPath("corpus");
  if (!corpus) GTEST_SKIP() << "The corpus is missing.";
  const auto model = *corpus / "onnx/ultraface_rfb320/model.onnx";
  const auto photos = *corpus / "samples/photos";
  // Checks and comparison are not needed here.
  const auto finishConverting = [this] {
    waitUntil(
        [this] { return document_.isOpen() && &front() == &window_ && !document_.isConverting(); });
    while (document_.jobs().progress()) document_.jobs().cancel();
  };
  document_.open(model);
  finishConverting();

  pickInMenu("Edit", "Cut Off What Follows");
  type("Filter", "460");
  auto& tensors = find<QTreeWidget>("Tensors");
  const QRect box = tensors.visualRect(tensors.indexAt({1, 1}).siblingAtColumn(1));
  QTest::mouseClick(tensors.viewport(), Qt::LeftButton, {}, box.center());
  click("Apply");
  finishConverting();
  pickInMenu("Edit", "Bake Preprocessing");
  type("Mean", "127");
  type("Std", "128");
  click("Apply");
  finishConverting();
  choose("Target", "TFLite Micro");
  finishConverting();
  choose("Precision", "int8");
  type("Calibration", photos);
  settle();
  click("OK");
  finishConverting();
  const std::string file = exportAs("face.tflite");
  press(QKeySequence::Save);
  answerFileDialog(scratch_ / "face.json");

  EXPECT_TRUE(must(readRecipe(scratch_ / "face.json")) ==
              (Recipe{.model = canonical(model),
                      .passes = {.target = tfl::micro()},
                      .quantize = Precision::Int8,
                      .calibration = canonical(photos),
                      .preprocessing = {.mean = {0}, .std = {1}},
                      .edits = {edit::Cut{{}, {"scores", "460"}},
                                edit::BakePreprocessing{"input", {127}, {128}}}}))
      << must(readFile(scratch_ / "face.json"));
  const ProgramRun run = runProgram(
      "lowerdeck-cli", {"convert", scratch_ / "face.json", "-o", scratch_ / "cli.tflite"});
  ASSERT_EQ(run.status, 0) << run.errors;
  EXPECT_TRUE(must(readFile(scratch_ / "cli.tflite")) == file);
}

}  // namespace
}  // namespace lowerdeck::test
