#pragma once

#include <QAbstractTableModel>
#include <vector>

#include "core/quant/channel_statistics.h"

namespace lowerdeck {

// One row for each output channel of a layer.
class ChannelTableModel : public QAbstractTableModel {
  Q_OBJECT

 public:
  enum class Column { Channel, Scale, ZeroPoint, RangeUsed, Bias, Multiplier, Shift, Sqnr, Note };
  static constexpr int kSortRole = Qt::UserRole;  // A cell as a number.

  using QAbstractTableModel::QAbstractTableModel;

  // float16 weights are not `coded`: they have no scale, no zero point and no codes.
  void setChannels(std::vector<ChannelStatistics> channels, bool coded = true);
  const std::vector<ChannelStatistics>& channels() const { return channels_; }

  int rowCount(const QModelIndex& parent = {}) const override;
  int columnCount(const QModelIndex& parent = {}) const override;
  QVariant data(const QModelIndex& index, int role) const override;
  QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

 private:
  std::vector<ChannelStatistics> channels_;
  bool coded_ = true;
};

}  // namespace lowerdeck
