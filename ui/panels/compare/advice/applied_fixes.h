#pragma once

#include <QWidget>
#include <vector>

#include "core/quant/fix.h"

class QPushButton;

namespace lowerdeck {

class Document;
class SectionHeader;
class TextTable;

// The fixes in the document's recipe. Removing some is one undoable change. Without any it hides.
class AppliedFixes : public QWidget {
  Q_OBJECT

 public:
  explicit AppliedFixes(Document& document, QWidget* parent = nullptr);

 private:
  void showRecipe();
  void removeSelected();

  Document& document_;
  std::vector<Fix> fixes_;
  SectionHeader* header_;
  TextTable* table_;
  QPushButton* remove_;
};

}  // namespace lowerdeck
