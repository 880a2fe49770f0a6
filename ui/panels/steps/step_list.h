#pragma once

#include <QTreeView>

#include "ui/models/step_tree_model.h"

namespace lowerdeck {

class StepRowDelegate;

// The passes and their steps. The current row and the document's cursor follow each other.
// With Shift, picking a row compares from the last one up to it.
class StepList : public QTreeView {
  Q_OBJECT

 public:
  explicit StepList(Document& document, QWidget* parent = nullptr);

  void setFilter(const QString& words) { steps_.setFilter(words); }
  const StepTreeModel& steps() const { return steps_; }

 protected:
  void currentChanged(const QModelIndex& current, const QModelIndex& previous) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* /*event*/) override {}
  void keyPressEvent(QKeyEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;

 private:
  void restoreAfterReset();
  void followCursor();
  void reveal(const QModelIndex& index);
  void go(const QModelIndex& index);

  Document& document_;
  StepTreeModel steps_;
  StepRowDelegate* delegate_;
  QList<QPersistentModelIndex> openedByCursor_;  // They close again when the cursor leaves them.
  Cursor anchor_;                                // What Shift extends a range from.
  bool extending_ = false;
  bool syncing_ = false;
};

}  // namespace lowerdeck
