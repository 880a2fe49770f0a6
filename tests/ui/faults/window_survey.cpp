#include "tests/ui/faults/window_survey.h"

#include <QAbstractButton>
#include <QAbstractItemView>
#include <QApplication>
#include <QComboBox>
#include <QDialog>
#include <QHeaderView>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QMenuBar>
#include <QRegularExpression>
#include <QStyledItemDelegate>
#include <QTextDocumentFragment>
#include <algorithm>

namespace lowerdeck::test {
namespace {

QString rendered(const QString& text, Qt::TextFormat format) {
  const bool rich = format == Qt::AutoText ? Qt::mightBeRichText(text) : format != Qt::PlainText;
  return rich ? QTextDocumentFragment::fromHtml(text).toPlainText() : text;
}

QString withoutMnemonic(QString text) { return text.replace(QRegularExpression("&(.)"), "\\1"); }

void addCells(const QAbstractItemView& view, const QModelIndex& parent, const QString& place,
              std::vector<ShownText>& texts) {
  constexpr int kMostSections = 40;
  static const QStyledItemDelegate kDelegate;
  const QAbstractItemModel& model = *view.model();
  for (int row = 0; row < std::min(model.rowCount(parent), kMostSections); ++row) {
    for (int column = 0; column < kMostSections && model.hasIndex(row, column, parent); ++column) {
      const QModelIndex cell = model.index(row, column, parent);
      const QString text = kDelegate.displayText(cell.data(), view.locale());
      texts.push_back({place, text, text});
      texts.push_back(toolTipText(place, cell.data(Qt::ToolTipRole).toString()));
    }
    if (view.inherits("QTreeView")) addCells(view, model.index(row, 0, parent), place, texts);
  }
}

void addTextsOf(const QWidget& widget, std::vector<ShownText>& texts) {
  const QString place = widget.metaObject()->className() + (' ' + widget.accessibleName());
  const auto addPlain = [&](const QString& text) { texts.push_back({place, text, text}); };
  texts.push_back(toolTipText(place, widget.toolTip()));
  if (widget.isWindow()) addPlain(widget.windowTitle());
  if (const auto* label = qobject_cast<const QLabel*>(&widget)) {
    const QString read = rendered(label->text(), label->textFormat());
    texts.push_back({place, label->text(), label->buddy() ? withoutMnemonic(read) : read});
  } else if (const auto* button = qobject_cast<const QAbstractButton*>(&widget)) {
    texts.push_back({place, button->text(), withoutMnemonic(button->text())});
  } else if (const auto* field = qobject_cast<const QLineEdit*>(&widget)) {
    addPlain(field->text());
  } else if (const auto* combo = qobject_cast<const QComboBox*>(&widget)) {
    addCells(*combo->view(), {}, place, texts);
  } else if (const auto* view = qobject_cast<const QAbstractItemView*>(&widget)) {
    if (view->model() && !qobject_cast<const QHeaderView*>(view)) addCells(*view, {}, place, texts);
  } else if (qobject_cast<const QMenu*>(&widget)) {
    for (const QAction* action : widget.actions()) {
      texts.push_back({place, action->text(), withoutMnemonic(action->text())});
      if (action->menu()) addTextsOf(*action->menu(), texts);
    }
  }
}

}  // namespace

ShownText toolTipText(const QString& place, const QString& tip) {
  return {"the tooltip of " + place, tip, rendered(tip, Qt::AutoText)};
}

std::vector<ShownText> textsIn(const QWidget& window) {
  std::vector<ShownText> texts;
  addTextsOf(window, texts);
  for (const QWidget* widget : window.findChildren<QWidget*>()) {
    if (widget->isVisible()) addTextsOf(*widget, texts);
  }
  std::erase_if(texts, [](const ShownText& text) { return text.given.isEmpty(); });
  return texts;
}

QList<QAction*> commandsIn(QWidget& menu) {
  if (auto* popup = qobject_cast<QMenu*>(&menu)) emit popup->aboutToShow();
  QList<QAction*> commands;
  for (QAction* action : menu.actions()) {
    if (action->isSeparator() || !action->isEnabled() || !action->isVisible()) continue;
    commands << (action->menu() ? commandsIn(*action->menu()) : QList{action});
  }
  return commands;
}

QList<QAction*> commandsOfWindow(QWidget& window) {
  QList<QAction*> commands = commandsIn(*window.findChild<QMenuBar*>());
  // The About boxes do not return until they are closed, and the demo takes seconds to judge.
  commands.removeIf([](const QAction* action) {
    const QString text = action->iconText();
    return text == "Quit" || text.startsWith("About") || text == "Open the Demo";
  });
  return commands;
}

void closeAllAbove(const QWidget& window) {
  while (QWidget* popup = QApplication::activePopupWidget()) popup->close();
  // A dialog may answer a polite request with a question, so the second round does not ask.
  for (const bool asks : {true, false}) {
    for (QWidget* other : QApplication::topLevelWidgets()) {
      if (other == &window || !other->isVisible()) continue;
      auto* dialog = qobject_cast<QDialog*>(other);
      if (!dialog) {
        other->close();
      } else if (asks) {
        dialog->reject();
      } else {
        dialog->done(QDialog::Rejected);
      }
    }
  }
  QApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
}

}  // namespace lowerdeck::test
