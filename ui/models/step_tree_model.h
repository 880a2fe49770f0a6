#pragma once

#include <QAbstractItemModel>

#include "ui/models/step_outline.h"
#include "ui/models/step_status.h"

namespace lowerdeck {

// The source, any blockers, and the passes with their steps and what they left alone.
class StepTreeModel : public QAbstractItemModel {
  Q_OBJECT

 public:
  using Kind = StepOutline::Kind;

  // What a row says.
  struct Entry {
    QString text;
    theme::Color color = theme::kText;
    QString note;    // On the right, before the badge.
    QString detail;  // Wrapped below the text.
    StepStatus status;
    qsizetype labelLength = 0;  // What follows it in the text is a name.
  };

  // What picking a row shows.
  struct Destination {
    Cursor cursor;
    NodeId node = NodeId::None;
  };

  explicit StepTreeModel(Document& document, QObject* parent = nullptr);

  // Keeps the rows that have all the words in their text, their rule's title or their reason. A
  // long timeline is searched in a job.
  void setFilter(const QString& words);
  bool isFiltered() const { return outline_.filtered; }
  bool isFiltering() const { return lane_.isRunning(); }
  // The steps, near misses and blockers that have a row.
  int64_t itemCount() const { return outline_.rows.front().count; }

  Kind kindOf(const QModelIndex& index) const { return rowOf(index).kind; }
  Entry entryOf(const QModelIndex& index) const;
  std::optional<Destination> destinationOf(const QModelIndex& index) const;
  // For a range that is no row of its own, its last step. Invalid if the filter hides it.
  QModelIndex indexOf(const Cursor& cursor) const;
  // Whether all of the row's steps lie between the two points that are compared.
  bool isInRange(const QModelIndex& index) const;

  QModelIndex index(int row, int column, const QModelIndex& parent = {}) const override;
  QModelIndex parent(const QModelIndex& index) const override;
  int rowCount(const QModelIndex& parent = {}) const override;
  int columnCount(const QModelIndex& /*parent*/ = {}) const override { return 1; }
  QVariant data(const QModelIndex& index, int role) const override;

 private:
  using Row = StepOutline::Row;

  const Row& rowOf(const QModelIndex& index) const { return outline_.rows[index.internalId()]; }
  QModelIndex indexOfRow(int row) const;
  const PassRecord& passOf(const Row& row) const {
    return conversion_->timeline.passes()[row.pass];
  }
  Entry entryOfItem(const Row& row) const;
  Entry entryOfGroup(const Row& row) const;

  void rebuild();
  void show(StepOutline outline);

  const Document& document_;
  std::shared_ptr<const Conversion> conversion_;
  QStringList filter_;
  StepOutline outline_;
  JobRunner::Lane lane_;
};

}  // namespace lowerdeck
