#include "ui/panels/tensor/element_table.h"

#include <QHeaderView>

#include "ui/theme/keyboard.h"
#include "ui/theme/theme.h"

namespace lowerdeck {

constexpr int kElementRowHeight = 20;

ElementTable::ElementTable(QWidget* parent) : QTableView(parent) {
  setAccessibleName("Values");
  setModel(&elements_);
  setFont(theme::smallFont());
  setFrameShape(QFrame::NoFrame);
  setTabKeyNavigation(false);
  setCornerButtonEnabled(false);
  setShowGrid(false);
  setWordWrap(false);
  setSelectionMode(ContiguousSelection);
  setStyleSheet(
      "QHeaderView { font-size: 11px; }"
      "QHeaderView::section { border: none; height: 14px; padding: 3px 0; }"
      "QHeaderView::up-arrow, QHeaderView::down-arrow { width: 0; height: 0; }"
      "QTableCornerButton::section { border: none; background: transparent; }");
  horizontalHeader()->setDefaultSectionSize(76);
  verticalHeader()->setMinimumSectionSize(kElementRowHeight);
  verticalHeader()->setDefaultSectionSize(kElementRowHeight);
  verticalHeader()->setMinimumWidth(32);
  for (QHeaderView* header : {horizontalHeader(), verticalHeader()}) {
    header->setDefaultAlignment(Qt::AlignRight | Qt::AlignVCenter);
    // To highlight a heading, Qt asks about every cell below it.
    header->setHighlightSections(false);
    header->setSectionsClickable(false);
  }
}

void ElementTable::fitRows(int most) {
  // With the heading and the scroll bar.
  setFixedHeight((std::min(elements_.rowCount(), most) + 2) * kElementRowHeight);
}

bool ElementTable::event(QEvent* event) {
  return claimsMovementKey(*event) || QTableView::event(event);
}

}  // namespace lowerdeck
