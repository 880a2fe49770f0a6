#include "ui/panels/diff/diff_list_model.h"

#include <array>

#include "ui/theme/text.h"
#include "ui/theme/theme.h"

namespace lowerdeck {
namespace {

// A word for what differs most.
QString gistOf(const DiffEntry& entry) {
  constexpr std::array kWords{"", "rounded", "", "first only", "second only"};
  if (entry.status() != DiffStatus::Changed) return kWords.at(static_cast<size_t>(entry.status()));
  const auto change = std::ranges::find(entry.changes, false, &Change::isRounding);
  return qText(change->name).section(", ", 0, 0);
}

theme::Color colorOfStatus(DiffStatus status) {
  if (status == DiffStatus::Added) return theme::kGood;
  if (status == DiffStatus::Removed) return theme::kBad;
  return status == DiffStatus::Changed ? theme::kWarning : theme::kMuted;
}

}  // namespace

void DiffListModel::show(DiffReport report, Filter filter) {
  beginResetModel();
  report_ = std::move(report);
  rows_.clear();
  const DiffStatus least = filter == Filter::All            ? DiffStatus::Same
                           : filter == Filter::WithRounding ? DiffStatus::Rounded
                                                            : DiffStatus::Changed;
  for (size_t i = 0; report_.diff && i < report_.diff->graphs.entries.size(); ++i) {
    if (report_.diff->graphs.entries[i].status() >= least || partsAt(i)) rows_.push_back(i);
  }
  endResetModel();
}

QModelIndex DiffListModel::indexOf(size_t entry) const {
  const auto found = std::ranges::lower_bound(rows_, entry);
  if (found == rows_.end() || *found != entry) return {};
  return index(static_cast<int>(found - rows_.begin()), 0);
}

int DiffListModel::rowCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : static_cast<int>(rows_.size());
}

int DiffListModel::columnCount(const QModelIndex& parent) const { return parent.isValid() ? 0 : 2; }

QVariant DiffListModel::data(const QModelIndex& index, int role) const {
  const size_t position = entryAt(index);
  const DiffEntry& entry = report_.diff->graphs.entries[position];
  const QString name = qText(entry.either().op + "  " + entry.either().name);
  const bool isName = index.column() == 0;
  if (role == Qt::DisplayRole)
    return isName ? name : partsAt(position) ? "first to differ" : gistOf(entry);
  if (role == Qt::ToolTipRole) return plainToolTip(name);
  if (role == Qt::FontRole && partsAt(position)) return theme::strongFont();
  if (role == Qt::TextAlignmentRole && !isName) return QVariant(Qt::AlignRight | Qt::AlignVCenter);
  if (role == Qt::ForegroundRole && !isName) {
    return partsAt(position) ? theme::kBad() : colorOfStatus(entry.status())();
  }
  return {};
}

}  // namespace lowerdeck
