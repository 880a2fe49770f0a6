#pragma once

#include <QWidget>

#include "ui/state/job_runner.h"

namespace lowerdeck {

class Document;
class FactTable;

// The whole model before and after the cursor: its inputs, outputs, operators and metadata.
class ModelSummary : public QWidget {
  Q_OBJECT

 public:
  explicit ModelSummary(Document& document, QWidget* parent = nullptr);

  void summarize();

 private:
  const Document& document_;
  FactTable* file_;
  FactTable* inputs_;
  FactTable* outputs_;
  FactTable* operators_;
  FactTable* metadata_;
  QWidget* metadataSection_;
  JobRunner::Lane lane_;
};

}  // namespace lowerdeck
