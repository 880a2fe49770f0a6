#pragma once

#include <QObject>
#include <QTimer>
#include <memory>
#include <optional>

#include "core/advise/tuning/tuning.h"
#include "ui/state/job_runner.h"

namespace lowerdeck {

class Document;

// Tunes the document's recipe in the background, and knows the best result so far.
class TuningJob : public QObject {
  Q_OBJECT

 public:
  explicit TuningJob(Document& document);

  void start(const TuningGoal& goal);
  // Lets the search wind down and hand over its best result.
  void stop();
  bool isRunning() const { return lane_.isRunning(); }
  bool isStopping() const { return isRunning() && stop_.stop_requested(); }

  const Progress& progress() const { return progress_; }
  const std::optional<Tuning>& tuning() const { return tuning_; }  // Missing before the first.
  const QString& error() const { return error_; }

 signals:
  void progressed();
  // It also comes when the job starts and ends.
  void tuningChanged();

 private:
  struct Mailbox;
  void readMailbox();

  Document& document_;
  std::shared_ptr<Mailbox> mailbox_;
  std::stop_source stop_;
  Progress progress_;
  std::optional<Tuning> tuning_;
  QString error_;
  QTimer poll_;
  JobRunner::Lane lane_;
};

}  // namespace lowerdeck
