#pragma once

#include <QDialog>

#include "ui/panels/compare/advice/tuning_job.h"

class QCheckBox;
class QLineEdit;
class QProgressBar;

namespace lowerdeck {

class PlainLabel;
class TuningResults;

// Searches the fixes. Using the picked recipe is one undoable change.
class TuneDialog : public QDialog {
  Q_OBJECT

 public:
  TuneDialog(Document& document, QWidget* parent);

  void accept() override;
  // While the search runs, it only stops that, so that the best result is not lost.
  void reject() override;

 private:
  QLayout* makeGoalRow();
  Result<TuningGoal> readGoal() const;
  void startOrStop();
  void showState();
  QString outcomeText() const;

  Document& document_;
  TuningJob job_;
  TuningGoal goal_;                   // Of the last search.
  std::optional<TaskMetric> metric_;  // The task's main one.
  QCheckBox* mixed_;
  QLineEdit* maxSize_;
  QLineEdit* maxArena_;
  QLineEdit* minSqnr_;
  QLineEdit* minMetric_;
  QPushButton* start_;
  QProgressBar* progress_;
  PlainLabel* status_;
  TuningResults* results_;
  QPushButton* use_;
};

}  // namespace lowerdeck
