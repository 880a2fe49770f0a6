#pragma once

#include <QDialog>
#include <optional>

#include "core/advise/fixes/fix_effect.h"
#include "ui/state/job_runner.h"

namespace lowerdeck {

class Document;
class PlainLabel;
class TextTable;

// What a fix would do to the document's conversion. Accepting it is one undoable change.
class FixDialog : public QDialog {
  Q_OBJECT

 public:
  // It measures the effect unless that is `known`.
  FixDialog(Document& document, const Fix& fix, const std::optional<FixEffect>& known,
            QWidget* parent);

  void accept() override;

 private:
  void measure(const Fix& fix);
  void showEffect(const FixEffect& effect);

  Document& document_;
  std::optional<Recipe> fixed_;
  PlainLabel* status_;
  TextTable* figures_;
  PlainLabel* steps_;
  QPushButton* accept_;
  JobRunner::Lane lane_;
};

}  // namespace lowerdeck
