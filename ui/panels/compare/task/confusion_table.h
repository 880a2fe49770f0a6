#pragma once

#include <QTableWidget>
#include <memory>

namespace lowerdeck {

struct Evaluation;

// A classifier's confusion matrix. A click on a cell asks for its next sample.
class ConfusionTable : public QTableWidget {
  Q_OBJECT

 public:
  explicit ConfusionTable(QWidget* parent = nullptr);

  void setEvaluation(std::shared_ptr<const Evaluation> evaluation);

 signals:
  void sampleChosen(int64_t sample);

 private:
  void chooseIn(int row, int column);

  std::shared_ptr<const Evaluation> evaluation_;
  std::vector<int64_t> classes_;
  int64_t chosen_ = -1;
};

}  // namespace lowerdeck
