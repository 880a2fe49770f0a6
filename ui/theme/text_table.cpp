#include "ui/theme/text_table.h"

#include <QHeaderView>
#include <QStyledItemDelegate>
#include <QTreeWidgetItemIterator>

#include "ui/theme/names.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"

namespace lowerdeck {
namespace {

constexpr Qt::Alignment kValueAlignment = Qt::AlignRight | Qt::AlignVCenter;
constexpr int kThemeColorRole = Qt::UserRole + 1000;

class NameDelegate : public QStyledItemDelegate {
 public:
  using QStyledItemDelegate::QStyledItemDelegate;

  void paint(QPainter* painter, const QStyleOptionViewItem& option,
             const QModelIndex& index) const override {
    QStyleOptionViewItem cell = option;
    initStyleOption(&cell, index);
    // Where rows cannot be picked, a name may use the room that the value beside it leaves.
    const auto* table = static_cast<const QTreeView*>(cell.widget);
    if (table->selectionMode() == QAbstractItemView::NoSelection &&
        index.model()->columnCount() >= 2) {
      const int value =
          cell.fontMetrics.horizontalAdvance(index.siblingAtColumn(1).data().toString());
      cell.rect.adjust(0, 0, std::max(table->columnWidth(1) - value - theme::kMargin, 0), 0);
    }
    if (cell.text.contains('/'))
      cell.text =
          elidedName(cell.text, cell.fontMetrics, cell.rect.width() - 2 * theme::kMargin - 2);
    cell.widget->style()->drawControl(QStyle::CE_ItemViewItem, &cell, painter, cell.widget);
  }
};

}  // namespace

TextTable::TextTable(const QStringList& headings, Height height, QWidget* parent)
    : QTreeWidget(parent), height_(height) {
  theme::makeFlat(*this);
  theme::onChange(this, [this] { recolor(); });
  setItemDelegateForColumn(0, new NameDelegate(this));
  setHeaderLabels(headings);
  setHeaderHidden(headings.join("").isEmpty());
  setSelectionMode(NoSelection);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  header()->setSectionResizeMode(0, QHeaderView::Stretch);
  for (int column = 1; column < headings.size(); ++column) {
    header()->setSectionResizeMode(column, QHeaderView::ResizeToContents);
    headerItem()->setTextAlignment(column, kValueAlignment);
  }
  if (height == Height::FitRows) {
    setFocusPolicy(Qt::NoFocus);
    setStyleSheet("QTreeView::item:hover { background: none; }");
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
    connect(model(), &QAbstractItemModel::modelReset, this, &QWidget::updateGeometry);
  }
}

QTreeWidgetItem* TextTable::addRow(const QStringList& cells) {
  auto* item = new QTreeWidgetItem(this, cells);
  for (int column = 0; column < cells.size(); ++column) {
    if (!cells[column].isEmpty()) item->setToolTip(column, plainToolTip(cells[column]));
    if (column == 0) continue;
    item->setTextAlignment(column, kValueAlignment);
    if (isHeaderHidden()) setColor(*item, column, theme::kMuted);
  }
  updateGeometry();
  return item;
}

void TextTable::setColor(QTreeWidgetItem& row, int column, theme::Color color) {
  row.setData(column, kThemeColorRole, QVariant::fromValue(color));
  row.setForeground(column, color());
}

void TextTable::recolor() {
  const QSignalBlocker quiet(this);
  for (QTreeWidgetItemIterator row(this); *row; ++row) {
    for (int column = 0; column < columnCount(); ++column) {
      const QVariant color = (*row)->data(column, kThemeColorRole);
      if (color.isValid()) (*row)->setForeground(column, color.value<theme::Color>()());
    }
  }
}

QSize TextTable::sizeHint() const {
  if (height_ == Height::Scroll) return QTreeWidget::sizeHint();
  const int heading = isHeaderHidden() ? 0 : header()->sizeHint().height();
  const int rows = topLevelItemCount() * std::max(sizeHintForRow(0), 0);
  return {QTreeWidget::sizeHint().width(), heading + rows + theme::kMargin / 2};
}

QSize TextTable::minimumSizeHint() const {
  return {0, height_ == Height::FitRows ? sizeHint().height() : 2 * theme::kRowHeight};
}

}  // namespace lowerdeck
