#pragma once

#include <QList>
#include <QString>
#include <vector>

class QAction;
class QWidget;

namespace lowerdeck::test {

struct ShownText {
  QString place;  // The widget's class and name.
  QString given;  // What the program handed to Qt.
  QString read;   // What a user reads, once Qt has taken out any markup or mnemonic.
};

// The titles, labels, buttons, entries, cells and tooltips of a window's visible widgets.
std::vector<ShownText> textsIn(const QWidget& window);
ShownText toolTipText(const QString& place, const QString& tip);

// The enabled commands of a menu or a menu bar, with those of its submenus, as when it is opened.
QList<QAction*> commandsIn(QWidget& menu);
// Those of a main window's menus that a test can come back from.
QList<QAction*> commandsOfWindow(QWidget& window);

// Closes the menus and dialogs above a window, as Esc does.
void closeAllAbove(const QWidget& window);

}  // namespace lowerdeck::test
