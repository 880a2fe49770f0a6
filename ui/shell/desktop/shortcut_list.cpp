#include "ui/shell/desktop/shortcut_list.h"

#include <QBoxLayout>
#include <QDialog>
#include <QDialogButtonBox>
#include <QMenuBar>
#include <QScreen>

#include "ui/theme/text_table.h"
#include "ui/theme/theme.h"

namespace lowerdeck {
namespace {

void addShortcutHeading(TextTable& table, const QString& text) {
  table.addRow({text})->setFont(0, theme::strongFont());
}

void addMenuKeys(TextTable& table, const QMenu& menu) {
  for (const QAction* action : menu.actions()) {
    if (action->menu()) addMenuKeys(table, *action->menu());
    QStringList keys;
    for (const QKeySequence& key : action->shortcuts())
      keys << key.toString(QKeySequence::NativeText);
    if (!keys.isEmpty())
      table.addRow({"    " + action->iconText().remove("…"), keys.join("  or  ")});
  }
}

void addPanelKeys(TextTable& table) {
  const std::pair<const char*, const char*> keys[] = {
      {"Any panel: next and previous control", "Tab, Shift+Tab"},
      {"Any panel: its context menu", "Menu"},
      {"List of steps: pick a row; open or close it", "Up, Down; Enter"},
      {"List of steps: compare up to another row", "Shift+Up, Shift+Down"},
      {"Scrubber: move the end of the comparison", "Shift+Left, Shift+Right"},
      {"Graph: walk along an edge", "Up, Down"},
      {"Graph: next node in the row", "Shift+Left, Shift+Right"},
      {"Graph: open a block or body; go back out", "Enter; Backspace"},
      {"Graph: pan", "PgUp, PgDown"},
      {"Inspector: open or edit a row; show all of it", "Enter; Space"},
      {"Plot or map: read and pick a bar or cell", "Arrow keys"},
      {"Activation histogram: move the upper limit", "Shift+Left, Shift+Right"},
      {"Activation histogram: move the lower limit", "Alt+Left, Alt+Right"}};
  for (const auto& [does, key] : keys) table.addRow({QString("    ") + does, key});
}

}  // namespace

void showShortcutList(const QMenuBar& menus) {
  auto* table = new TextTable({"", ""}, TextTable::Height::Scroll);
  table->setAccessibleName("Shortcuts");
  table->setSelectionMode(QAbstractItemView::SingleSelection);
  for (const QAction* title : menus.actions()) {
    const int rows = table->topLevelItemCount();
    addShortcutHeading(*table, title->iconText());
    addMenuKeys(*table, *title->menu());
    if (table->topLevelItemCount() == rows + 1) delete table->topLevelItem(rows);
  }
  addShortcutHeading(*table, "Inside a panel");
  addPanelKeys(*table);

  auto* dialog = new QDialog(menus.window());
  dialog->setWindowTitle("Keyboard shortcuts");
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  auto* close = new QDialogButtonBox(QDialogButtonBox::Close);
  QObject::connect(close, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
  auto* column = new QVBoxLayout(dialog);
  column->addWidget(table);
  column->addWidget(close);
  dialog->resize(580, std::min(760, menus.screen()->availableSize().height() - 80));
  dialog->open();
}

}  // namespace lowerdeck
