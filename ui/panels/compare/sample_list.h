#pragma once

#include <QWidget>

#include "ui/models/sample_list_model.h"
#include "ui/theme/choice_box.h"

class QListView;

namespace lowerdeck {

// The judged samples: a picture, a name, and the answers or the score.
class SampleList : public QWidget {
  Q_OBJECT

 public:
  explicit SampleList(JobRunner& jobs, QWidget* parent = nullptr);

  // Null empties the list.
  void setEvaluation(std::shared_ptr<const Evaluation> evaluation);
  // -1 if there is none.
  int64_t current() const;

 signals:
  void currentChanged();

 private:
  void fill(int64_t current);

  std::shared_ptr<const Evaluation> evaluation_;
  SampleListModel* model_;
  ChoiceBox<SampleListModel::Order>* order_;
  QListView* view_;
  std::string chosen_;  // The name of the last sample that the user chose. It outlasts a fix.
  bool isFilling_ = false;
};

}  // namespace lowerdeck
