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

 private:
  void refresh();

  Document& document_;
  NodeInspector* node_;
  ModelSummary* model_;
};

}  // namespace lowerdeck
