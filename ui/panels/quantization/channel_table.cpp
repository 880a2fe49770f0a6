#include "ui/panels/quantization/channel_table.h"

#include <QHeaderView>

#include "ui/theme/theme.h"

namespace lowerdeck {

ChannelTable::ChannelTable(QWidget* parent) : QTreeView(parent) {
  theme::makeFlat(*this);
  setAccessibleName("Channels");
  sorted_.setSourceModel(&channels_);
  sorted_.setSortRole(ChannelTableModel::kSortRole);
  setModel(&sorted_);
  setSortingEnabled(true);
  sortByColumn(static_cast<int>(ChannelTableModel::Column::Sqnr), Qt::AscendingOrder);
  header()->setResizeContentsPrecision(100);
  connect(&sorted_, &QAbstractItemModel::layoutChanged, this, &QTreeView::scrollToTop);
}

void ChannelTable::setChannels(std::vector<ChannelStatistics> channels) {
  channels_.setChannels(std::move(channels));
  spreadColumns();
}

void ChannelTable::markChannel(int channel) {
  const QSignalBlocker quiet(this);
  const QModelIndex index = sorted_.mapFromSource(channels_.index(channel, 0));
  if (index.row() != currentIndex().row()) setCurrentIndex(index);
}

void ChannelTable::currentChanged(const QModelIndex& current, const QModelIndex& previous) {
  QTreeView::currentChanged(current, previous);
  if (current.isValid()) emit channelChosen(sorted_.mapToSource(current).row());
}

void ChannelTable::resizeEvent(QResizeEvent* event) {
  QTreeView::resizeEvent(event);
  spreadColumns();
}

// Each column gets what its contents need, and an equal share of the rest.
void ChannelTable::spreadColumns() {
  const int count = channels_.columnCount();
  std::vector<int> widths;
  int spare = viewport()->width();
  for (int column = 0; column < count; ++column) {
    const QString heading =
        channels_.headerData(column, Qt::Horizontal, Qt::DisplayRole).toString();
    const int headingWidth = fontMetrics().horizontalAdvance(heading) + 2 * theme::kMargin + 2;
    widths.push_back(std::max(sizeHintForColumn(column), headingWidth));
    spare -= widths.back();
  }
  for (int column = 0; column < count; ++column) {
    const int share = std::max(spare, 0) / (count - column);
    setColumnWidth(column, widths[column] + share);
    spare -= share;
  }
}

}  // namespace lowerdeck
