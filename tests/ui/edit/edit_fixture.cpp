#include "tests/ui/edit/edit_fixture.h"

#include <QContextMenuEvent>
#include <QMenuBar>

#include "core/base/files.h"
#include "core/edit/apply.h"
#include "core/project/export.h"
#include "core/project/model_file.h"
#include "core/project/outputs.h"
#include "core/project/recipe_command.h"
#include "core/samples/arrays/npy.h"
#include "core/tflite/targets.h"
#include "tests/support/exports.h"

namespace lowerdeck::test {
namespace {

QAction& actionStarting(const QWidget& menu, const QString& text) {
  for (QAction* action : menu.actions()) {
    if (action->text().remove('&').startsWith(text) && action->isEnabled()) return *action;
  }
  throw std::runtime_error("The menu does not offer '" + text.toStdString() + "'.");
}

}  // namespace

std::filesystem::path writeEditedModel(const ScratchFolder& folder, SourceKind kind) {
  Recipe recipe{.model = folder / "m.onnx"};
  must(writeFileAtomically(recipe.model, onnxBytesFromText(kEditedModel)));
  if (kind == SourceKind::Onnx) return recipe.model;
  if (kind != SourceKind::FloatTflite) {
    recipe.quantize = Precision::Int8;
    recipe.repair = Repair::None;
    recipe.calibration = folder / "x.npy";
    must(writeFileAtomically(recipe.calibration,
                             must(writeNpy(seededFloats({4, 3, 4, 4}, 1, -1, 1)))));
  }
  if (kind == SourceKind::OnnxToInt8) {
    must(saveRecipe(recipe, folder / "m.json"));
    return folder / "m.json";
  }
  recipe.passes.target = tfl::micro();
  must(exportAlone(must(convert(must(openModel(recipe.model)), recipe, {})), folder / "m.tflite"));
  return folder / "m.tflite";
}

std::string exportsOf(const Conversion& conversion) {
  std::string bytes;
  for (const ModelFormat format : {ModelFormat::Tflite, ModelFormat::Onnx}) {
    const Result<std::string> file = exportBytes(conversion, format);
    bytes += file ? *file : file.error().message;
  }
  return bytes;
}

void EditTest::openSource(SourceKind kind) {
  open(writeEditedModel(scratch_, kind));
  original_ = exportsOf(*document_.conversion());
}

void EditTest::rightClickNode(const std::string& name) {
  goTo(Cursor::atSource());
  after().setFocus();
  press(Qt::Key_F);
  settleView();
  rightClick(after(), after().rectOf(sourceNode(name)).center().toPoint());
}

void EditTest::rightClickPort(const QString& name) {
  goTo(Cursor::atSource());
  after().setFocus();
  press(Qt::Key_F);
  settleView();
  const PaneContent& content = after().content();
  for (const int item : content.frame->itemsIn(content.frame->bounds(), content.state)) {
    if (!content.cardOf(item).isPort || content.cardOf(item).title != name) continue;
    const QPointF centre = content.frame->placeOf(item).center();
    return rightClick(after(), camera().transform().map(centre).toPoint());
  }
  throw std::runtime_error("No port is named '" + name.toStdString() + "'.");
}

void EditTest::rightClick(QWidget& widget, QPoint position) {
  QContextMenuEvent event(QContextMenuEvent::Mouse, position, widget.mapToGlobal(position));
  QApplication::sendEvent(&widget, &event);
}

void EditTest::doubleClickRow(QAbstractItemView& view, const QString& text) {
  const QAbstractItemModel& model = *view.model();
  const QModelIndex row = model.match(model.index(0, 0), Qt::DisplayRole, text).value(0);
  clickRow(view, row);
  QTest::mouseDClick(view.viewport(), Qt::LeftButton, {}, view.visualRect(row).center());
}

void EditTest::pick(const QString& entry) {
  auto* menu = qobject_cast<QMenu*>(QApplication::activePopupWidget());
  CHECK(menu != nullptr);
  clickEntry(*menu, actionStarting(*menu, entry));
}

void EditTest::pickInMenu(const QString& title, const QString& entry) {
  QMenuBar& bar = *window_.menuBar();
  QTest::mouseClick(&bar, Qt::LeftButton, {},
                    bar.actionGeometry(&actionStarting(bar, title)).center());
  pick(entry);
}

void EditTest::findNode(const QString& name) {
  press(Qt::Key_Home);
  press(QKeySequence("Ctrl+Shift+F"));
  typeText(name);
  settleView();
  const NodeId wanted = sourceNode(name.toStdString());
  for (int hit = 0; hit < 4 && document_.selection() != wanted; ++hit) press(Qt::Key_Return);
  press(Qt::Key_Escape);
  settleView();
  CHECK(document_.selection() == wanted);
}

void EditTest::typeText(const QString& text) {
  press(QKeySequence::SelectAll);
  QTest::keyClicks(front().focusWidget(), text);
  if (QWidget* completions = QApplication::activePopupWidget()) completions->hide();
}

void EditTest::expectUndoable(const Edit& edit) {
  SCOPED_TRACE(summaryOf(edit));
  settle();
  ASSERT_EQ(&front(), &window_) << visibleText();
  ASSERT_TRUE(document_.recipe().edits == std::vector{edit})
      << must(commandFor(document_.recipe(), "out")) << visibleText();
  const EditRecord record = document_.conversion()->edits.at(0);
  EXPECT_EQ(record.state, EditRecord::State::Applied);
  if (record.step) {
    EXPECT_EQ(document_.cursor(), Cursor::atStep(*record.step));
  }
  EXPECT_THAT(visibleText(), testing::HasSubstr(summaryOf(edit)));
  const std::string edited = exportsOf(*document_.conversion());
  EXPECT_TRUE(edited != original_);

  const auto exportsAfter = [this](const QKeySequence& keys) {
    press(keys);
    waitUntil([this] { return !document_.isConverting(); });
    return exportsOf(*document_.conversion());
  };
  EXPECT_TRUE(exportsAfter(QKeySequence::Undo) == original_);
  EXPECT_TRUE(exportsAfter(QKeySequence("Ctrl+Shift+Z")) == edited);
  EXPECT_TRUE(exportsAfter(QKeySequence::Undo) == original_);
}

}  // namespace lowerdeck::test
