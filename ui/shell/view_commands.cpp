// The part of MainWindow that is about its own looks: theme, layout and the focus.

#include <QActionGroup>
#include <QApplication>
#include <QMenu>
#include <QSplitter>
#include <QStackedWidget>

#include "ui/shell/main_window.h"
#include "ui/theme/keyboard.h"
#include "ui/theme/scheme.h"
#include "ui/theme/section_header.h"

namespace lowerdeck {
namespace {

// Of the widgets in a column that the Tab key reaches, the largest.
QWidget* mainWidgetOf(const QWidget& column) {
  QWidget* largest = nullptr;
  const auto area = [](const QWidget* widget) { return widget->width() * widget->height(); };
  for (QWidget* widget : column.findChildren<QWidget*>()) {
    if (!widget->isVisible() || !widget->isEnabled() || !(widget->focusPolicy() & Qt::TabFocus))
      continue;
    if (!largest || area(widget) >= area(largest)) largest = widget;
  }
  return largest;
}

}  // namespace

QSplitter* MainWindow::columnsIn(Workspace workspace) const {
  return workspaces_->widget(static_cast<int>(workspace))->findChild<QSplitter*>(kColumnsName);
}

void MainWindow::addLookActions() {
  QMenu* view = menuOf(Menu::View);
  view->addSeparator();
  view->addAction("&Next Panel", Qt::Key_F6, this, [this] { focusPanel(1); });
  view->addAction("&Previous Panel", Qt::SHIFT | Qt::Key_F6, this, [this] { focusPanel(-1); });
  addThemeMenu(*view->addMenu("Th&eme"));
  view->addAction("Fu&ll Screen", Qt::Key_F11, this,
                  [this] { setWindowState(windowState() ^ Qt::WindowFullScreen); });
  view->addAction("&Reset Layout", this, [this] {
    for (QSplitter* columns : findChildren<QSplitter*>(kColumnsName)) resetColumns(*columns);
    emit layoutReset();
  });
}

void MainWindow::addThemeMenu(QMenu& menu) {
  auto* group = new QActionGroup(this);
  const std::pair<const char*, theme::Choice> choices[] = {
      {"As the &System", theme::Choice::System},
      {"&Light", theme::Choice::Light},
      {"&Dark", theme::Choice::Dark}};
  for (const auto& entry : choices) {
    QAction* action = menu.addAction(entry.first, this, [this, entry] {
      theme::choose(entry.second);
      emit themeChosen();
    });
    group->addAction(action)->setCheckable(true);
    connect(&menu, &QMenu::aboutToShow, action,
            [action, entry] { action->setChecked(theme::choice() == entry.second); });
  }
}

bool MainWindow::focusNextPrevChild(bool next) { return moveTabFocus(*this, next); }

void MainWindow::focusPanel(int direction) {
  const QSplitter* columns = columnsIn(workspace());
  const int count = columns->count();
  int current = direction > 0 ? -1 : count;
  for (int i = 0; i < count; ++i) {
    if (columns->widget(i)->isAncestorOf(QApplication::focusWidget())) current = i;
  }
  for (int distance = 1; distance <= count; ++distance) {
    const QWidget* column = columns->widget((current + direction * distance + count) % count);
    if (QWidget* widget = mainWidgetOf(*column)) return widget->setFocus(Qt::TabFocusReason);
  }
}

}  // namespace lowerdeck
