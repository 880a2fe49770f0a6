#pragma once

#include <QAbstractTableModel>
#include <vector>

#include "ui/panels/diff/diff_report.h"

namespace lowerdeck {

// A row for each entry that passes the filter: its name, and how it differs.
class DiffListModel : public QAbstractTableModel {
  Q_OBJECT

 public:
  enum class Filter { Differences, WithRounding, All };

  using QAbstractTableModel::QAbstractTableModel;

  void show(DiffReport report, Filter filter);
  size_t entryAt(const QModelIndex& index) const { return rows_.at(index.row()); }
  // Invalid if the filter hides it.
  QModelIndex indexOf(size_t entry) const;

  int rowCount(const QModelIndex& parent = {}) const override;
  int columnCount(const QModelIndex& parent = {}) const override;
  QVariant data(const QModelIndex& index, int role) const override;

 private:
  bool partsAt(size_t entry) const { return report_.parting && report_.parting->entry == entry; }

  DiffReport report_;
  std::vector<size_t> rows_;
};

}  // namespace lowerdeck
