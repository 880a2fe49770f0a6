#include "ui/models/channel_table_model.h"

#include <array>

#include "core/tensor/statistics.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"

namespace lowerdeck {
namespace {

struct ChannelHeading {
  const char* name;
  const char* meaning;
};

constexpr std::array<ChannelHeading, 9> kChannelHeadings{{
    {"channel", "The output channel"},
    {"scale", "What one step of its weights stands for"},
    {"zero point", "The code that stands for 0"},
    {"range used", "How far its largest weight goes towards the last code. 100% is best."},
    {"bias", "As stored, in steps of input scale × weight scale"},
    {"multiplier", "The device rescales its sums by multiplier × 2^(shift − 31)"},
    {"shift", "The device rescales its sums by multiplier × 2^(shift − 31)"},
    {"SQNR", "Signal to noise ratio of its weights. Lower is worse."},
    {"note", "How it differs from the other channels"},
}};

struct ChannelCell {
  QString text;
  double sortKey = 0;
};

ChannelCell channelCell(const ChannelStatistics& channel, const QModelIndex& index, bool coded) {
  using Column = ChannelTableModel::Column;
  const auto integer = [](int64_t value) {
    return ChannelCell{integerText(value), static_cast<double>(value)};
  };
  // A layer with float activations has none of these three.
  const auto ifRescaled = [&](int64_t value) {
    return channel.multiplier == 0 && channel.bias == 0 ? ChannelCell{"–"} : integer(value);
  };
  const auto column = static_cast<Column>(index.column());
  if (!coded && column >= Column::Scale && column <= Column::RangeUsed) return {"–"};
  switch (column) {
    case Column::Channel:
      return integer(index.row());
    case Column::Scale:
      return {numberText(channel.scale), channel.scale};
    case Column::ZeroPoint:
      return integer(channel.zeroPoint);
    case Column::RangeUsed:
      return {percentText(channel.rangeUsed, 0), channel.rangeUsed};
    case Column::Bias:
      return ifRescaled(channel.bias);
    case Column::Multiplier:
      return ifRescaled(channel.multiplier);
    case Column::Shift:
      return ifRescaled(channel.shift);
    case Column::Sqnr:
      return {channel.sqnrDb ? decibelText(*channel.sqnrDb) : "–",
              channel.sqnrDb.value_or(Difference::kMaxSqnrDb)};
    case Column::Note:
      break;
  }
  return {qText(nameOf(channel.note)), -static_cast<double>(channel.note)};
}

QVariant channelAlignment(int column) {
  return static_cast<int>((column == 0 ? Qt::AlignLeft : Qt::AlignRight) | Qt::AlignVCenter);
}

}  // namespace

void ChannelTableModel::setChannels(std::vector<ChannelStatistics> channels, bool coded) {
  beginResetModel();
  coded_ = coded;
  channels_ = std::move(channels);
  endResetModel();
}

int ChannelTableModel::rowCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : static_cast<int>(channels_.size());
}

int ChannelTableModel::columnCount(const QModelIndex& /*parent*/) const {
  return kChannelHeadings.size();
}

QVariant ChannelTableModel::data(const QModelIndex& index, int role) const {
  switch (role) {
    case Qt::DisplayRole:
      return channelCell(channels_[index.row()], index, coded_).text;
    case kSortRole:
      return channelCell(channels_[index.row()], index, coded_).sortKey;
    case Qt::TextAlignmentRole:
      return channelAlignment(index.column());
    case Qt::ForegroundRole:
      return static_cast<Column>(index.column()) == Column::Note ? theme::kWarning()
                                                                 : theme::kText();
    default:
      return {};
  }
}

QVariant ChannelTableModel::headerData(int section, Qt::Orientation orientation, int role) const {
  if (orientation != Qt::Horizontal) return {};
  if (role == Qt::DisplayRole) return kChannelHeadings.at(section).name;
  if (role == Qt::ToolTipRole) return kChannelHeadings.at(section).meaning;
  return role == Qt::TextAlignmentRole ? channelAlignment(section) : QVariant();
}

}  // namespace lowerdeck
