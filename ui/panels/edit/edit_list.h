#pragma once

#include <QDialog>

class QPushButton;

namespace lowerdeck {

class Editor;
class PlainLabel;
class TextTable;

// The recipe's edits with what became of each. Any of them can be taken out.
class EditList : public QDialog {
  Q_OBJECT

 public:
  EditList(Editor& editor, QWidget* parent);

 private:
  void refresh();
  void followRow();
  int row() const;

  Editor& editor_;
  TextTable* table_;
  PlainLabel* detail_;
  QPushButton* show_;
  QPushButton* remove_;
};

}  // namespace lowerdeck
