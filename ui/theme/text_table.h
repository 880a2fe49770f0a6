#pragma once

#include <QTreeWidget>

#include "ui/theme/scheme.h"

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
  // Colours a cell's text in whichever theme is on.
  static void setColor(QTreeWidgetItem& row, int column, theme::Color color);

  QSize sizeHint() const override;
  QSize minimumSizeHint() const override;

 private:
  void recolor();

  Height height_;
};

}  // namespace lowerdeck
