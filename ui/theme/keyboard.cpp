#include "ui/theme/keyboard.h"

#include <QAbstractButton>
#include <QAbstractSpinBox>
#include <QAction>
#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QKeyEvent>
#include <QLabel>
#include <QLineEdit>
#include <QPainter>
#include <QTreeView>
#include <algorithm>

#include "ui/theme/theme.h"

namespace lowerdeck {
namespace {

class FocusRing : public QWidget {
 public:
  explicit FocusRing(QWidget& owner) : QWidget(&owner) {
    setObjectName("focusRing");
    setAttribute(Qt::WA_TransparentForMouseEvents);
    owner.installEventFilter(this);
    fit();
    show();
  }

 protected:
  bool eventFilter(QObject* /*watched*/, QEvent* event) override {
    if (event->type() == QEvent::Resize) fit();
    if (event->type() == QEvent::FocusOut) {
      hide();
      deleteLater();
    }
    return false;
  }
  void paintEvent(QPaintEvent* /*event*/) override {
    QPainter(this).fillRect(rect(), theme::kAccent);
  }

 private:
  void fit() {
    setGeometry(parentWidget()->rect());
    setMask(QRegion(rect()) - QRegion(rect().adjusted(2, 2, -2, -2)));
  }
};

// With tabs between the columns, as a spreadsheet takes it.
QString cellsText(const QAbstractItemView& view) {
  constexpr int64_t kMostCells = 1'000'000;
  const QAbstractItemModel& model = *view.model();
  const QItemSelection selection = view.selectionModel()->selection();
  const QItemSelectionRange range =
      selection.isEmpty()
          ? QItemSelectionRange(model.index(0, 0),
                                model.index(model.rowCount() - 1, model.columnCount() - 1))
          : selection.front();
  if (!range.isValid() || int64_t{range.width()} * range.height() > kMostCells) return {};
  const auto* tree = qobject_cast<const QTreeView*>(&view);
  QStringList lines;
  for (int row = range.top(); row <= range.bottom(); ++row) {
    QStringList cells;
    for (int column = range.left(); column <= range.right(); ++column) {
      if (tree && tree->isColumnHidden(column)) continue;
      const QModelIndex cell = model.index(row, column, range.parent());
      const QVariant exact = cell.data(Qt::EditRole);
      cells << (exact.isValid() ? exact : cell.data()).toString();
    }
    lines << cells.join('\t');
  }
  return lines.join('\n');
}

void copyFromFocus() {
  QWidget* focus = QApplication::focusWidget();
  QString text;
  if (const auto* field = qobject_cast<QLineEdit*>(focus)) text = field->selectedText();
  if (const auto* label = qobject_cast<QLabel*>(focus)) text = label->selectedText();
  if (const auto* view = qobject_cast<QAbstractItemView*>(focus)) text = cellsText(*view);
  text.isEmpty() ? QApplication::beep() : QApplication::clipboard()->setText(text);
}

// Row by row, and from left to right in each.
QList<QWidget*> childrenInReadingOrder(const QWidget& parent) {
  QList<QWidget*> children = parent.findChildren<QWidget*>(Qt::FindDirectChildrenOnly);
  children.removeIf([](const QWidget* child) { return child->isWindow() || !child->isVisible(); });
  std::ranges::stable_sort(children, {}, &QWidget::y);
  for (auto first = children.begin(); first != children.end();) {
    const int middle = (*first)->geometry().center().y();
    const auto end = std::find_if(first + 1, children.end(),
                                  [middle](const QWidget* child) { return child->y() > middle; });
    std::stable_sort(first, end,
                     [](const QWidget* a, const QWidget* b) { return a->x() < b->x(); });
    first = end;
  }
  return children;
}

void collectInReadingOrder(const QWidget& parent, QList<QWidget*>& all) {
  for (QWidget* child : childrenInReadingOrder(parent)) {
    all << child;
    collectInReadingOrder(*child, all);
  }
}

}  // namespace

bool claimsMovementKey(QEvent& event) {
  if (event.type() != QEvent::ShortcutOverride) return false;
  const int key = static_cast<QKeyEvent&>(event).key();
  if (key < Qt::Key_Home || key > Qt::Key_PageDown) return false;
  event.accept();
  return true;
}

QAction* makeCopyAction(QWidget* owner) {
  auto* copy = new QAction("&Copy", owner);
  copy->setShortcut(QKeySequence::Copy);
  QObject::connect(copy, &QAction::triggered, owner, copyFromFocus);
  return copy;
}

bool moveTabFocus(QWidget& window, bool forwards) {
  QList<QWidget*> stops;
  collectInReadingOrder(window, stops);
  stops.removeIf([&window](const QWidget* widget) {
    const bool takesTab = widget->isEnabled() && (widget->focusPolicy() & Qt::TabFocus);
    return widget != window.focusWidget() && (!takesTab || widget->focusProxy());
  });
  if (stops.isEmpty()) return false;
  if (!forwards) std::ranges::reverse(stops);
  window.setAttribute(Qt::WA_KeyboardFocusChange);
  stops[(stops.indexOf(window.focusWidget()) + 1) % stops.size()]->setFocus(
      forwards ? Qt::TabFocusReason : Qt::BacktabFocusReason);
  return true;
}

void showFocusRing(QWidget& widget) {
  const bool hasItsOwn = qobject_cast<QAbstractButton*>(&widget) ||
                         qobject_cast<QComboBox*>(&widget) || qobject_cast<QLineEdit*>(&widget) ||
                         qobject_cast<QAbstractSpinBox*>(&widget);
  if (!hasItsOwn && !widget.isWindow()) new FocusRing(widget);
}

}  // namespace lowerdeck
