#pragma once

#include <QStyledItemDelegate>

class QTreeView;

namespace lowerdeck {

class StepTreeModel;

// Paints a whole row of the list of steps, its indentation and its arrow included.
class StepRowDelegate : public QStyledItemDelegate {
 public:
  StepRowDelegate(const StepTreeModel& model, QTreeView& view);

  void paint(QPainter* painter, const QStyleOptionViewItem& option,
             const QModelIndex& index) const override;
  QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override;

  // The x at which a row's text starts. Its arrow is to the left of that.
  int indentOf(const QModelIndex& index) const;

 private:
  const StepTreeModel& model_;
  const QTreeView& view_;
};

}  // namespace lowerdeck
