#pragma once

#include <QWidget>

#include "ui/models/sample_list_model.h"
#include "ui/theme/choice_box.h"

class QListView;

namespace lowerdeck {

class Document;

// The judged samples: a picture, a name, and the answers or the score. It follows the document's
// sample, changes it, and keeps its rows until the next evaluation is there.
class SampleList : public QWidget {
  Q_OBJECT

 public:
  explicit SampleList(Document& document, QWidget* parent = nullptr);

 signals:
  void clicked();

 private:
  void fill();
  void markCurrent();

  Document& document_;
  std::shared_ptr<const Evaluation> evaluation_;
  SampleListModel* model_;
  ChoiceBox<SampleListModel::Order>* order_;
  QListView* view_;
  bool isMarking_ = false;
};

}  // namespace lowerdeck
