#pragma once

#include <QWidget>

namespace lowerdeck {

class Document;
class FactTable;

// The whole model before and after the cursor: its inputs, outputs and operators.
class ModelSummary : public QWidget {
  Q_OBJECT

 public:
  explicit ModelSummary(QWidget* parent = nullptr);

  void summarize(const Document& document);

 private:
  FactTable* file_;
  FactTable* inputs_;
  FactTable* outputs_;
  FactTable* operators_;
};

}  // namespace lowerdeck
