#pragma once

#include <QTreeWidget>

namespace lowerdeck {

// A few rows of plain text: a name on the left, and values on the right. Rows cannot be selected
// until a selection mode is set.
class TextTable : public QTreeWidget {
  Q_OBJECT

 public:
  enum class Height { FitRows, Scroll };

  // One heading for each column. If all are empty, no heading is shown.
  TextTable(const QStringList& headings, Height height, QWidget* parent = nullptr);

  QTreeWidgetItem* addRow(const QStringList& cells);

  QSize sizeHint() const override;
  QSize minimumSizeHint() const override;

 private:
  Height height_;
};

}  // namespace lowerdeck
