#include "ui/panels/quantization/channel_table.h"

#include <QHeaderView>

#include "ui/plots/view_export.h"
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
  addExportAction(*this, {"csv"}, [this](const QString&) { return csv().toUtf8(); });
}

// In the order on show, with every digit.
QString ChannelTable::csv() const {
  const int columns = sorted_.columnCount();
  QString text;
  for (int column = 0; column < columns; ++column) {
    text += csvText(sorted_.headerData(column, Qt::Horizontal).toString()) +
            (column + 1 < columns ? ',' : '\n');
  }
  for (int row = 0; row < sorted_.rowCount(); ++row) {
    for (int column = 0; column + 1 < columns; ++column) {
      const QModelIndex cell = sorted_.index(row, column);
      const bool missing = cell.data().toString() == "–";
      text +=
          (missing ? QString() : csvNumber(cell.data(ChannelTableModel::kSortRole).toDouble())) +
          ',';
    }
    text += csvText(sorted_.index(row, columns - 1).data().toString()) + '\n';
  }
  return text;
}

void ChannelTable::setChannels(std::vector<ChannelStatistics> channels, bool coded) {
  channels_.setChannels(std::move(channels), coded);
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
