#pragma once

#include <QAbstractListModel>
#include <QCache>
#include <QImage>
#include <QTimer>
#include <memory>
#include <set>
#include <vector>

#include "core/project/evaluation.h"
#include "ui/state/job_runner.h"

namespace lowerdeck {

QImage imageOf(const Picture& rgb);

// A sample at most `side` pixels wide and high; null if it is no picture or sound. Any thread may
// call it.
QImage thumbnailOf(const SampleSet& samples, int64_t sample, int side);

// The samples of an evaluation, with their answers. Pictures are decoded in the background, once
// a view has asked for them.
class SampleListModel : public QAbstractListModel {
  Q_OBJECT

 public:
  enum class Order { WorstFirst, ByName };
  static constexpr int kAnswerRole = Qt::UserRole;      // "daisy → tulips", or its score
  static constexpr int kHarmedRole = Qt::UserRole + 1;  // The conversion made it worse.

  explicit SampleListModel(JobRunner& jobs, QObject* parent = nullptr);

  void setSamples(std::shared_ptr<const Evaluation> evaluation, Order order);
  int64_t sampleAt(int row) const { return samples_.at(row); }
  // Invalid if there is no such sample.
  QModelIndex indexOf(int64_t sample) const;

  int rowCount(const QModelIndex& parent = {}) const override;
  QVariant data(const QModelIndex& index, int role) const override;

 private:
  const SampleAnswers* answersOf(int64_t sample) const;
  QString answerText(int64_t sample) const;
  QImage thumbnail(int64_t sample) const;
  void loadWanted();

  std::shared_ptr<const Evaluation> evaluation_;
  std::vector<int64_t> samples_;  // By row.
  QCache<int64_t, QImage> thumbnails_{1000};
  mutable std::set<int64_t> wanted_;
  QTimer* loadSoon_;
  JobRunner::Lane lane_;
};

}  // namespace lowerdeck
