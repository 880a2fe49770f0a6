#pragma once

#include <QAbstractItemModel>
#include <vector>

#include "ui/models/step_status.h"

namespace lowerdeck {

// The source, any blockers, and the passes with their steps and what they left alone.
class StepTreeModel : public QAbstractItemModel {
  Q_OBJECT

 public:
  enum class Kind { Root, Source, Blockers, Blocker, Pass, Step, LeftAlone, Declined };

  // What a row says.
  struct Entry {
    QString text;
    theme::Color color;
    QString note;    // On the right, before the badge.
    QString detail;  // Wrapped below the text.
    StepStatus status;
    qsizetype labelLength = 0;  // What follows it in the text is a name, whose end says most.
  };

  // What picking a row shows.
  struct Destination {
    Cursor cursor;
    NodeId node = NodeId::None;
  };

  explicit StepTreeModel(const Document& document, QObject* parent = nullptr);

  // Keeps the rows that have all the words in their text, their rule's title or their reason.
  void setFilter(const QString& words);
  bool isFiltered() const { return !filter_.isEmpty(); }

  Kind kindOf(const QModelIndex& index) const { return rowOf(index).kind; }
  Entry entryOf(const QModelIndex& index) const { return entryOf(rowOf(index)); }
  std::optional<Destination> destinationOf(const QModelIndex& index) const;
  // Invalid if the filter hides it.
  QModelIndex indexOf(const Cursor& cursor) const;

  QModelIndex index(int row, int column, const QModelIndex& parent = {}) const override;
  QModelIndex parent(const QModelIndex& index) const override;
  int rowCount(const QModelIndex& parent = {}) const override;
  int columnCount(const QModelIndex& /*parent*/ = {}) const override { return 1; }
  QVariant data(const QModelIndex& index, int role) const override;

 private:
  struct Row {
    Kind kind = Kind::Root;
    int64_t pass = 0;
    int64_t item = 0;  // The index of the step, the near miss or the blocker.
    int parent = 0;
    int position = 0;  // Among its parent's children.
    std::vector<int> children;
  };

  const Row& rowOf(const QModelIndex& index) const { return rows_[index.internalId()]; }
  QModelIndex indexOfRow(int row) const;
  const PassRecord& passOf(const Row& row) const {
    return conversion_->timeline.passes()[row.pass];
  }
  Entry entryOf(const Row& row) const;
  QString explanationOf(const Row& row) const;
  bool matches(const Row& row) const;

  void rebuild();
  int addRow(int parent, Row row);
  void addItems(int parent, Kind kind, int64_t pass, int64_t begin, int64_t end);
  void addPass(int64_t index);
  void dropIfEmpty(int row);

  const Document& document_;
  std::shared_ptr<const Conversion> conversion_;
  QStringList filter_;
  std::vector<Row> rows_;  // The root comes first.
};

}  // namespace lowerdeck
