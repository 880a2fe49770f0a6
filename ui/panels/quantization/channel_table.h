#pragma once

#include <QSortFilterProxyModel>
#include <QTreeView>

#include "ui/models/channel_table_model.h"

namespace lowerdeck {

// A layer's channels, sorted by any column.
class ChannelTable : public QTreeView {
  Q_OBJECT

 public:
  explicit ChannelTable(QWidget* parent = nullptr);

  void setChannels(std::vector<ChannelStatistics> channels, bool coded = true);
  const std::vector<ChannelStatistics>& channels() const { return channels_.channels(); }
  void markChannel(int channel);
  // The channel in the first row.
  int topChannel() const { return sorted_.mapToSource(sorted_.index(0, 0)).row(); }

  QSize sizeHint() const override { return {240, 160}; }

 signals:
  // By the user.
  void channelChosen(int channel);

 protected:
  void resizeEvent(QResizeEvent* event) override;
  void currentChanged(const QModelIndex& current, const QModelIndex& previous) override;

 private:
  void spreadColumns();
  QString csv() const;

  ChannelTableModel channels_;
  QSortFilterProxyModel sorted_;
};

}  // namespace lowerdeck
