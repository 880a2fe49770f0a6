#include <QAccessible>
#include <QClipboard>
#include <QDialog>
#include <QMenuBar>
#include <QSplitter>
#include <set>

#include "tests/ui/quick_demo.h"
#include "tests/ui/steps_fixture.h"

namespace lowerdeck::test {
namespace {

using testing::Contains;
using testing::IsEmpty;

// The controls that the Tab key passes through, until it comes round again.
std::set<QWidget*> tabStopsOf(QWidget& window) {
  window.activateWindow();
  CHECK(QTest::qWaitForWindowActive(&window));
  std::set<QWidget*> stops;
  do {
    QTest::keyClick(window.focusWidget() ? window.focusWidget() : &window, Qt::Key_Tab);
  } while (stops.insert(window.focusWidget()).second);
  return stops;
}

// What keeps somebody without a mouse, or with a screen reader, from the controls on show.
std::vector<std::string> barriersIn(QWidget& window) {
  const std::set<QWidget*> stops = tabStopsOf(window);
  std::vector<std::string> barriers;
  for (QWidget* widget : window.findChildren<QWidget*>()) {
    const bool isControl = widget->isVisible() && widget->isEnabled() && !widget->focusProxy() &&
                           widget->window() == &window && (widget->focusPolicy() & Qt::TabFocus);
    if (!isControl) continue;
    const QString name = QAccessible::queryAccessibleInterface(widget)->text(QAccessible::Name);
    const std::string what =
        fmt::format("{} '{}' in {}", widget->metaObject()->className(), name.toStdString(),
                    widget->parent()->metaObject()->className());
    if (name.isEmpty()) barriers.push_back(what + " has no name");
    if (!stops.contains(widget)) barriers.push_back(what + " is passed over by Tab");
  }
  return barriers;
}

void collectKeys(const QWidget& menu, std::map<QString, QStringList>& actionsByKey) {
  for (const QAction* action : menu.actions()) {
    for (const QKeySequence& key : action->shortcuts())
      actionsByKey[key.toString()] << action->text();
    if (action->menu()) collectKeys(*action->menu(), actionsByKey);
  }
}

TEST_F(StepsTest, EveryControlHasANameAndIsReachedByTabInASmallWindow) {
  open(writeQuickDemo(scratch_));
  window_.showNormal();
  window_.resize(1280, 680);  // What a title bar leaves of 720.
  goTo(Cursor::atStep(pass("fuse").begin));
  for (const Workspace workspace :
       {Workspace::Compare, Workspace::Quantization, Workspace::Steps}) {
    window_.showWorkspace(workspace);
    settle();
    EXPECT_THAT(barriersIn(window_), IsEmpty());
    EXPECT_EQ(window_.size(), QSize(1280, 680));
  }
  for (const char* keys : {"Ctrl+D", "Ctrl+,", "Ctrl+G", "F1", "T"}) {
    press(QKeySequence(keys));
    settle();
    QWidget& dialog = &front() != &window_ ? front() : find<QDialog>();
    EXPECT_THAT(barriersIn(dialog), IsEmpty()) << keys;
    EXPECT_LE(dialog.minimumSizeHint().height(), 680) << keys;
    dialog.close();
  }
}

TEST_F(StepsTest, TheInspectorsTablesAreCopiedAndOpenedByKeyboard) {
  openBlock();
  document_.select(sourceNode("conv"));
  settle();
  find<FactTable>("Inputs and outputs").setFocus(Qt::TabFocusReason);

  press(QKeySequence::Copy);
  EXPECT_THAT(QApplication::clipboard()->text().toStdString(), testing::HasSubstr("\t2×2×1×1\n"));

  press(Qt::Key_Down);
  press(Qt::Key_Return);
  settle();
  EXPECT_TRUE(find<QDialog>().windowTitle().endsWith("conv"));
}

TEST_F(StepsTest, NoKeyIsInTheMenusTwiceAndTheListHasThem) {
  std::map<QString, QStringList> actionsByKey;
  collectKeys(*window_.menuBar(), actionsByKey);
  for (const auto& [key, actions] : actionsByKey)
    EXPECT_EQ(actions.size(), 1) << actions.join(", ").toStdString();

  press(Qt::Key_F1);
  EXPECT_THAT(rowsOf("Shortcuts"), Contains("    Next Pass | Ctrl+Right"));
}

TEST_F(StepsTest, F6GoesRoundThePanelsAndRingsThem) {
  openBlock();
  list().setFocus();

  for (const int column : {1, 2, 0}) {
    press(Qt::Key_F6);
    QWidget* focus = window_.focusWidget();
    EXPECT_TRUE(window_.columnsIn(Workspace::Steps)->widget(column)->isAncestorOf(focus));
    EXPECT_NE(focus->findChild<QWidget*>("focusRing"), nullptr);
  }
}

}  // namespace
}  // namespace lowerdeck::test
