#pragma once

#include <QStackedWidget>

namespace lowerdeck {

class Document;
class ModelSummary;
class NodeInspector;

// Shows the selected node, or else the focus of the step, or else the whole model.
class Inspector : public QStackedWidget {
  Q_OBJECT

 public:
  explicit Inspector(Document& document, QWidget* parent = nullptr);

  // For the View menu: the summary whatever is selected, and the viewer of tensors.
  QList<QAction*> viewActions() const { return {summary_, openTensor_}; }

 private:
  void refresh();

  Document& document_;
  NodeInspector* node_;
  ModelSummary* model_;
  QAction* summary_;
  QAction* openTensor_;
};

}  // namespace lowerdeck
