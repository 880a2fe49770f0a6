#pragma once

#include <QDialog>

#include "core/advise/report/gates.h"
#include "ui/state/job_runner.h"

class QCheckBox;
class QFormLayout;
class QLineEdit;
class QPushButton;

namespace lowerdeck {

class Document;
class FileCommands;
class PlainLabel;

// Checks the document's evaluation against limits as they are typed, and saves the HTML report.
class ReportDialog : public QDialog {
  Q_OBJECT

 public:
  // The document has an evaluation. The dialog closes when that goes.
  ReportDialog(Document& document, FileCommands& files, QWidget* parent);

 private:
  struct Limit {
    QLineEdit* field;
    std::function<void(Gates&, double)> set;
  };

  void addLimit(const QString& name, const QString& now, std::function<void(Gates&, double)> set);
  Result<std::vector<GateResult>> checkLimits() const;
  void showGates();
  void save(const std::filesystem::path& path, bool overwrite);

  Document& document_;
  int64_t flashBytes_ = 0;
  QFormLayout* form_;
  std::vector<Limit> limits_;
  QCheckBox* showsSamples_;
  PlainLabel* status_;
  QPushButton* save_;
  JobRunner::Lane lane_;
};

}  // namespace lowerdeck
