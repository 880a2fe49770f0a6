#pragma once

#include <QDialog>

#include "core/project/recipe.h"
#include "ui/panels/diff/diff_report.h"
#include "ui/state/job_runner.h"

class QCheckBox;
class QLineEdit;
class QPushButton;

namespace lowerdeck {

class DiffView;
class PathField;
class PlainLabel;

// Chooses two files and samples, and shows what differs. It does not touch the open document.
class DiffWindow : public QDialog {
  Q_OBJECT

 public:
  // The recipe gives the first file, the samples and their preprocessing to start from.
  DiffWindow(JobRunner& jobs, Recipe recipe, QWidget* parent = nullptr);

 private:
  QWidget* makeForm();
  Result<Recipe> readForm() const;
  void compareOrCancel();
  void runSamples(const Recipe& recipe, const DiffReport& report);
  void say(const QString& text, bool isError = false);

  Recipe recipe_;
  PathField* first_;
  PathField* second_;
  PathField* samples_;
  QLineEdit* mean_;
  QLineEdit* std_;
  QCheckBox* bgr_;
  QPushButton* compare_;
  PlainLabel* summary_;
  DiffView* view_;
  JobRunner::Lane lane_;
};

}  // namespace lowerdeck
