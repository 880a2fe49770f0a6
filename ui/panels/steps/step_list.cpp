#include "ui/panels/steps/step_list.h"

#include <QHeaderView>
#include <QMouseEvent>
#include <QPainter>
#include <QScopedValueRollback>

#include "ui/models/step_navigation.h"
#include "ui/panels/steps/step_row_delegate.h"
#include "ui/theme/theme.h"

namespace lowerdeck {

StepList::StepList(Document& document, QWidget* parent)
    : QTreeView(parent),
      document_(document),
      steps_(document),
      delegate_(new StepRowDelegate(steps_, *this)) {
  setAccessibleName("Passes and steps");
  setModel(&steps_);
  setItemDelegate(delegate_);
  theme::makeFlat(*this);
  setUniformRowHeights(false);
  setAllColumnsShowFocus(false);
  setIndentation(0);
  setHeaderHidden(true);
  header()->setSectionResizeMode(QHeaderView::Stretch);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);

  connect(&steps_, &StepTreeModel::modelReset, this, &StepList::restoreAfterReset);
  connect(&document, &Document::cursorChanged, this, &StepList::followCursor);
  connect(&document, &Document::checksChanged, viewport(), qOverload<>(&QWidget::update));
  restoreAfterReset();
}

void StepList::restoreAfterReset() {
  constexpr int64_t kMostMatchesOnShow = 2000;
  openedByCursor_.clear();
  if (steps_.isFiltered()) expandToDepth(steps_.itemCount() <= kMostMatchesOnShow ? 2 : 0);
  scrollToTop();
  for (int row = 0; row < steps_.rowCount(); ++row) {
    const QModelIndex index = steps_.index(row, 0);
    if (steps_.kindOf(index) == StepTreeModel::Kind::Blockers) expand(index);
  }
  followCursor();
}

void StepList::followCursor() {
  viewport()->update();  // For the shading of a range.
  if (!extending_) anchor_ = document_.cursor();
  if (syncing_) return;
  const QScopedValueRollback guard(syncing_, true);
  const QModelIndex index = steps_.indexOf(document_.cursor());
  reveal(index);
  const bool inView = viewport()->rect().contains(visualRect(index));
  setCurrentIndex(index);
  if (!inView) scrollTo(index, PositionAtCenter);
}

void StepList::reveal(const QModelIndex& index) {
  QList<QPersistentModelIndex> above;
  for (QModelIndex row = index.parent(); row.isValid(); row = row.parent()) above.prepend(row);
  for (const QPersistentModelIndex& row : std::exchange(openedByCursor_, {})) {
    above.contains(row) ? openedByCursor_.append(row) : collapse(row);
  }
  for (const QPersistentModelIndex& row : above) {
    if (isExpanded(row)) continue;
    openedByCursor_ << row;
    expand(row);
  }
}

void StepList::go(const QModelIndex& index) {
  const auto destination = steps_.destinationOf(index);
  if (syncing_ || !destination) return;
  const QScopedValueRollback guard(syncing_, true);
  const bool spans = extending_ && destination->cursor != anchor_;
  document_.setCursor(spans ? spanOf(anchor_, destination->cursor) : destination->cursor);
  if (destination->node != NodeId::None) document_.select(destination->node);
}

void StepList::currentChanged(const QModelIndex& current, const QModelIndex& previous) {
  QTreeView::currentChanged(current, previous);
  // Getting the focus makes the first row current without selecting it.
  if (previous.isValid()) go(current);
}

// The arrow only opens or closes. The rest of a row picks it, and closes it only on a second click.
void StepList::mousePressEvent(QMouseEvent* event) {
  const QModelIndex index = indexAt(event->pos());
  if (!index.isValid() || event->button() != Qt::LeftButton) return;
  const QScopedValueRollback shift(extending_, event->modifiers().testFlag(Qt::ShiftModifier));
  const bool onArrow = steps_.hasChildren(index) && event->pos().x() < delegate_->indentOf(index);
  const bool toggles = onArrow || index == currentIndex();
  if (!onArrow) {
    setCurrentIndex(index);
    go(index);
  }
  // Housekeeping stays folded until it is asked for.
  const bool staysShut = extending_ || steps_.kindOf(index) == StepTreeModel::Kind::Housekeeping;
  if (toggles || !staysShut) setExpanded(index, !toggles || !isExpanded(index));
}

void StepList::keyPressEvent(QKeyEvent* event) {
  const int key = event->key();
  const QScopedValueRollback shift(extending_, event->modifiers().testFlag(Qt::ShiftModifier));
  if (key != Qt::Key_Return && key != Qt::Key_Enter && key != Qt::Key_Space) {
    const bool hadRow = currentIndex().isValid();
    QTreeView::keyPressEvent(event);
    if (!hadRow) go(currentIndex());
    return;
  }
  go(currentIndex());
  setExpanded(currentIndex(), !isExpanded(currentIndex()));
}

void StepList::paintEvent(QPaintEvent* event) {
  if (steps_.rowCount() > 0) return QTreeView::paintEvent(event);
  QPainter painter(viewport());
  painter.setPen(theme::kMuted);
  painter.drawText(viewport()->rect(), Qt::AlignCenter,
                   !document_.isOpen()    ? "Open a model to see its steps."
                   : steps_.isFiltering() ? "Searching…"
                                          : "No step matches the filter.\nTry fewer words.");
}

// Reasons wrap to the width.
void StepList::resizeEvent(QResizeEvent* event) {
  QTreeView::resizeEvent(event);
  if (event->size().width() != event->oldSize().width()) scheduleDelayedItemsLayout();
}

}  // namespace lowerdeck
