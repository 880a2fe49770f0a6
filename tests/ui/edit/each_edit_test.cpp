#include <QLineEdit>

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/project/export.h"
#include "core/project/outputs.h"
#include "core/samples/arrays/npy.h"
#include "tests/ui/edit/edit_fixture.h"
#include "ui/panels/edit/editor.h"

namespace lowerdeck::test {
namespace {

using testing::HasSubstr;

TEST_F(EditTest, NodesByMouse) {
  openSource();

  rightClickNode("mix");
  pick("Rename Node");
  type("New name", "blend");
  click("Apply");
  expectUndoable(edit::RenameNode{"mix", "blend"});

  rightClickNode("pooled");
  pick("Change Attributes");
  type("strides", "1, 1");
  choose("ceil_mode", "1");
  click("Apply");
  expectUndoable(
      edit::SetAttributes{"pooled", {{"ceil_mode", 1.0L}, {"strides", edit::Numbers{1, 1}}}});

  rightClickNode("relu");
  pick("Bypass Node");
  expectUndoable(edit::BypassNode{"relu"});

  rightClickNode("pooled");
  pick("Delete Node");
  expectUndoable(edit::DeleteNode{"pooled"});

  rightClickNode("mix");
  pick("Insert Node");
  typeText("Clip");
  type("max", "0.5");
  click("Apply");
  expectUndoable(edit::InsertNode{"Clip", "", "mix", "", {"", 0.5L}});

  // On the edge, just above the node that it enters.
  goTo(Cursor::atSource());
  const QRect mix = after().rectOf(sourceNode("mix")).toRect();
  rightClick(after(), {mix.center().x(), mix.top() - 6});
  pick("Insert Node");
  typeText("Tanh");
  click("Apply");
  expectUndoable(edit::InsertNode{"Tanh", "", "relu", "mix"});

  rightClickNode("y");
  pick("Reconnect Input");
  choose("Is to read", "mix");
  click("Apply");
  expectUndoable(edit::Reconnect{"y", 0, "mix"});
}

TEST_F(EditTest, PortsAndConstantsByMouse) {
  openSource();

  rightClickPort("x");
  pick("Rename Tensor");
  type("New name", "image");
  click("Apply");
  expectUndoable(edit::RenameTensor{"x", "image"});

  rightClickPort("x");
  pick("Input Shapes");
  type("x", "batch, 3, 8, 8");
  click("Apply");
  expectUndoable(edit::SetInputShapes{{{"x", {"batch", 3, 8, 8}}}});

  rightClickPort("x");
  pick("Bake Preprocessing");
  type("Mean", "1, 2, 3");
  type("Std", "128");
  click("The model was trained on BGR");
  click("Apply");
  expectUndoable(edit::BakePreprocessing{"x", {1, 2, 3}, {128}, true});

  rightClickPort("pooled");
  pick("Remove Output");
  expectUndoable(edit::RemoveOutput{"pooled"});

  rightClickNode("mix");
  pick("Add Output");
  expectUndoable(edit::AddOutput{"mix"});

  rightClickNode("sum");
  pick("Cut Off What Follows");
  click("Apply");
  expectUndoable(edit::Cut{{}, {"sum"}});

  rightClickNode("relu");
  pick("Cut Off What Precedes");
  click("Apply");
  expectUndoable(edit::Cut{{"relu"}, {}});

  rightClickNode("mix");
  pick("Change Values");
  type("From element", "1, 1, 0, 0");
  type("Values", "0.5, -2");
  click("Apply");
  expectUndoable(edit::SetValues{"w_b", 4, {0.5L, -2}});

  must(writeFileAtomically(scratch_ / "w.npy", must(writeNpy(seededFloats({3, 3, 1, 1}, 7)))));
  rightClickNode("mix");
  pick("Replace Constant");
  click("Choose the file");
  answerFileDialog(scratch_ / "w.npy");
  click("Apply");
  expectUndoable(edit::ReplaceConstant{"w_b", scratch_ / "w.npy"});
}

TEST_F(EditTest, InTheInspector) {
  openSource();

  click("Edit the model");
  pick("Metadata");
  typeText("licence");
  type("Value", "MIT");
  click("Apply");
  expectUndoable(edit::SetMetadata{"licence", "MIT"});

  goTo(Cursor::atSource());
  doubleClickRow(find<FactTable>("Outputs"), "pooled");
  typeText("small");
  press(Qt::Key_Return);
  expectUndoable(edit::RenameTensor{"pooled", "small"});

  findNode("conv");
  doubleClickRow(find<FactTable>("Attributes"), "pads");
  typeText("2, 2, 0, 0");
  press(Qt::Key_Return);
  expectUndoable(edit::SetAttributes{"conv", {{"pads", edit::Numbers{2, 2, 0, 0}}}});

  findNode("relu");
  click("Edit the node");
  pick("Bypass Node");
  expectUndoable(edit::BypassNode{"relu"});
}

TEST_F(EditTest, InTheStepList) {
  openSource();
  const auto rightClickStep = [this] {
    goTo(Cursor::atStep(pass("fuse").begin));
    rightClick(*list().viewport(), list().visualRect(list().currentIndex()).center());
  };

  rightClickStep();
  pick("Skip This Step");
  expectUndoable(edit::SkipRule{"fuse-activation", "relu"});

  rightClickStep();
  pick("Switch Off the Rule");
  expectUndoable(edit::SkipRule{"fuse-activation"});

  rightClickStep();
  pick("Switch Off the Pass");
  expectUndoable(edit::SkipPass{"fuse"});

  press(QKeySequence("Ctrl+Shift+Z"));
  settle();
  rightClick(*list().viewport(), list().visualRect(rowStarting("Fuse")).center());
  pick("Switch On the Pass");
  settle();
  EXPECT_TRUE(exportsOf(*document_.conversion()) == original_);
}

// Every kind of source has these nodes, and opens the same forms for them.
class KeyboardEditTest : public EditTest, public testing::WithParamInterface<SourceKind> {
 protected:
  void fill(const QKeySequence& keys, const QStringList& fields = {}) {
    press(keys);
    typeFields(fields);
  }
  // A null text leaves a field as it is.
  void typeFields(const QStringList& fields) {
    for (const QString& text : fields) {
      if (&text != &fields.front()) press(Qt::Key_Tab);
      if (!text.isNull()) typeText(text);
    }
    press(Qt::Key_Return);
  }
  static void pressInMenu(Qt::Key key) {
    CHECK(QApplication::activePopupWidget() != nullptr);
    QTest::keyClick(QApplication::activePopupWidget(), key);
  }
  void pressInEditMenu(Qt::Key key) {
    press(QKeySequence("Alt+E"));
    pressInMenu(key);
  }
  bool isOnnx() const { return GetParam() == SourceKind::Onnx; }
};

TEST_P(KeyboardEditTest, EveryEdit) {
  openSource(GetParam());
  const Graph source = document_.timeline().source();
  const std::string weights = source.value(nodeNamed(source, "mix").input(1)).name;

  findNode("mix");
  fill(Qt::Key_F2, {"blend"});
  expectUndoable(edit::RenameNode{"mix", "blend"});

  findNode("pooled");
  fill(QKeySequence("Shift+F2"), {"small"});
  expectUndoable(edit::RenameTensor{"pooled", "small"});

  findNode("pooled");
  press(Qt::Key_F4);
  while (front().focusWidget()->accessibleName() != "strides") press(Qt::Key_Tab);
  typeFields({"1 1"});
  expectUndoable(edit::SetAttributes{"pooled", {{"strides", edit::Numbers{1, 1}}}});

  findNode("mix");
  fill(QKeySequence("Shift+F4"), {"0.125"});
  expectUndoable(edit::SetValues{weights, 0, {0.125L}});

  const Shape shape = source.shape(nodeNamed(source, "mix").input(1));
  must(writeFileAtomically(scratch_ / "w.npy", must(writeNpy(seededFloats(shape, 7, -1, 1)))));
  pressInEditMenu(Qt::Key_F);
  typeFields({(scratch_ / "w.npy").c_str()});
  expectUndoable(edit::ReplaceConstant{weights, scratch_ / "w.npy"});

  findNode("mix");
  fill(Qt::Key_Insert, {isOnnx() ? "Tanh" : "TANH"});
  expectUndoable(edit::InsertNode{isOnnx() ? "Tanh" : "TANH", "", "mix"});

  findNode("pooled");
  fill(QKeySequence("Ctrl+Shift+R"), {"mix"});
  expectUndoable(edit::Reconnect{"pooled", 0, "mix"});

  findNode("mix");
  press(QKeySequence("Ctrl+Shift+B"));
  expectUndoable(edit::BypassNode{"mix"});

  findNode("pooled");
  press(Qt::Key_Delete);
  expectUndoable(edit::DeleteNode{"pooled"});

  findNode("sum");
  fill(QKeySequence("Ctrl+K"));
  expectUndoable(edit::Cut{{}, {"sum"}});

  findNode("sum");
  fill(QKeySequence("Ctrl+Shift+K"));
  expectUndoable(edit::Cut{{"sum"}, {}});

  findNode("mix");
  pressInEditMenu(Qt::Key_O);
  expectUndoable(edit::AddOutput{"mix"});

  findNode("pooled");
  pressInEditMenu(Qt::Key_E);
  expectUndoable(edit::RemoveOutput{"pooled"});

  pressInEditMenu(Qt::Key_H);
  typeFields({"2x3x3x3"});
  expectUndoable(edit::SetInputShapes{{{"x", {2, 3, 3, 3}}}});

  pressInEditMenu(Qt::Key_B);
  typeFields({"127.5", "128"});
  expectUndoable(edit::BakePreprocessing{"x", {127.5}, {128}});

  fill(QKeySequence("Ctrl+M"), {"licence", "MIT"});
  expectUndoable(edit::SetMetadata{"licence", "MIT"});

  if (GetParam() == SourceKind::Int8Tflite) {
    findNode("mix");
    pressInEditMenu(Qt::Key_Z);
    typeFields({"0.25"});
    expectUndoable(edit::SetScale{weights, 0, 0.25});
  }
  if (isOnnx()) {
    goTo(Cursor::atStep(pass("fuse").begin));
    pressInEditMenu(Qt::Key_W);
    pressInMenu(Qt::Key_Return);
    expectUndoable(edit::SkipRule{"fuse-activation", "relu"});
  } else {
    EXPECT_TRUE(must(exportBytes(*document_.conversion(), ModelFormat::Tflite)) ==
                must(readFile(scratch_ / "m.tflite")));
  }
}

INSTANTIATE_TEST_SUITE_P(Sources, KeyboardEditTest,
                         testing::Values(SourceKind::Onnx, SourceKind::Int8Tflite),
                         [](const auto& info) { return info.index == 0 ? "Onnx" : "Tflite"; });

TEST_F(EditTest, ScalesByMouse) {
  openSource(SourceKind::OnnxToInt8);

  rightClickNode("sum");
  pick("Set Scale and Zero Point");
  type("Scale", "0.125");
  type("Zero point", "-5");
  click("Apply");
  expectUndoable(edit::SetScale{"sum", {}, 0.125, -5});

  findNode("mix");
  press(QKeySequence("Ctrl+2"));
  settle();
  doubleClickRow(find<QAbstractItemView>("Channels"), "2");
  typeText("0.25");
  click("Apply");
  expectUndoable(edit::SetScale{"w_b", 2, 0.25});
}

TEST_F(EditTest, AFormSaysWhatWouldHappenAndRefusesWhatWouldBreak) {
  openSource();
  const auto conversion = document_.conversion();
  rightClickNode("mix");
  pick("Change Attributes");

  type("pads", "0, 0, 1, 1");
  waitUntil([this] { return visibleText().find("does not suit 'sum'") != std::string::npos; });
  click("Apply");
  settle();
  EXPECT_THAT(visibleText(), HasSubstr("Refused"));
  type("pads", "zero");
  click("Apply");
  EXPECT_THAT(visibleText(), HasSubstr("pads: 'zero' is not a number"));
  type("pads", "0, 0, 0, 0");
  waitUntil([this] { return visibleText().find("did not move") != std::string::npos; });
  click("Cancel");

  rightClickNode("sum");
  pick("Delete Node");
  settle();
  pickInMenu("Edit", "Undo");
  rightClickNode("conv");
  const auto undone = document_.conversion();
  pick("Delete Node");
  settle();

  EXPECT_THAT(visibleText(), HasSubstr("Delete node 'conv' is refused. The model would have no"));
  EXPECT_EQ(document_.conversion(), undone);
  EXPECT_EQ(document_.recipe(), conversion->recipe);
}

TEST_F(EditTest, EditsInQuickSuccessionAreAllMade) {
  openSource();
  Editor& editor = *window_.findChild<Editor*>();
  const std::vector<Edit> edits{edit::BypassNode{"relu"}, edit::RemoveOutput{"pooled"}};

  editor.apply(edits[0]);
  editor.apply(edit::DeleteNode{"conv"});  // It is refused.
  editor.apply(edits[1]);
  settle();

  EXPECT_TRUE(document_.recipe().edits == edits);
}

TEST_F(EditTest, TheOptionsListTheEditedInputs) {
  open(writeModel("free.onnx", "g (float[n,2] x) => (float[n,2] y) { y = Relu(x) }"));
  click("Options…");
  type("x", "3, 2");
  click("OK");
  rightClickPort("x");
  pick("Rename Tensor");
  type("New name", "rows");
  click("Apply");
  settle();

  click("Options…");

  EXPECT_EQ(find<QLineEdit>("rows").text(), "3, 2");
}

TEST_F(EditTest, AFormWithManyRowsScrolls) {
  std::vector<std::string> names;
  names.reserve(40);
  for (int i = 0; i < 40; ++i) names.push_back(fmt::format("x{}", i));
  open(writeModel("many.onnx", fmt::format("g (float[2] {}) => (float[2] y) {{ y = Sum({}) }}",
                                           listText(names, ", float[2] "), listText(names))));

  pickInMenu("Edit", "Input Shapes");
  settle();

  EXPECT_THAT(visibleText(), HasSubstr("Change a dimension"));
  EXPECT_LE(front().height(), window_.height());
}

TEST_F(EditTest, AnEditAtALaterStepGoesToTheSourceNode) {
  openSource();
  findNode("conv");
  press(Qt::Key_End);
  settleView();

  press(Qt::Key_F4);
  EXPECT_THAT(visibleText(), HasSubstr("in which 'conv' is 'conv', 'relu'"));
  type("pads", "2, 2, 0, 0");
  click("Apply");

  expectUndoable(edit::SetAttributes{"conv", {{"pads", edit::Numbers{2, 2, 0, 0}}}});
}

TEST_F(EditTest, OldResultsAreMarkedUntilTheyAreRedone) {
  openSource(SourceKind::OnnxToInt8);
  const QString stale = "Stale results";
  const auto oldResults = document_.evaluation();
  ASSERT_TRUE(oldResults);
  bool wasMarked = false;
  QObject::connect(&document_, &Document::recipeChanged, &window_, [&] {
    wasMarked = find<QWidget>(stale).isVisible() && document_.evaluation() == oldResults;
  });

  rightClickNode("relu");
  pick("Bypass Node");
  settle();

  EXPECT_TRUE(wasMarked);
  EXPECT_THROW(find<QWidget>(stale), std::runtime_error);
  EXPECT_TRUE(document_.evaluation() && document_.evaluation() != oldResults);
  EXPECT_THAT(visibleText(), HasSubstr("moved by up to"));
  EXPECT_EQ(document_.checks().at(0).verdict, Verdict::Lossy);
}

TEST_F(EditTest, TheListShowsUnusedEditsAndRemovesAny) {
  const Recipe recipe{.model = writeEditedModel(scratch_, SourceKind::Onnx),
                      .edits = {edit::BypassNode{"<b>gone"}, edit::AddOutput{"mix"}}};
  must(saveRecipe(recipe, scratch_ / "r.json"));
  open(scratch_ / "r.json");
  EXPECT_THAT(visibleText(), HasSubstr("Edit 1 (Bypass node '<b>gone') is unused"));

  click("All edits…");
  EXPECT_THAT(rowsOf("Edits"), testing::ElementsAre("1. Bypass node '<b>gone' | ▲ unused",
                                                    "2. Add output 'mix' | ✓"));
  click("Remove");
  settle();
  click("Show step");

  EXPECT_TRUE(document_.recipe().edits == std::vector<Edit>{edit::AddOutput{"mix"}});
  EXPECT_EQ(document_.cursor(), Cursor::atStep(0));
  EXPECT_THAT(visibleText(), testing::Not(HasSubstr("is unused")));
}

}  // namespace
}  // namespace lowerdeck::test
