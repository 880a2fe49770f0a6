#pragma once

#include <QWidget>
#include <optional>
#include <vector>

#include "core/base/ids.h"
#include "ui/theme/choice_box.h"

namespace lowerdeck {

class Document;
class TextTable;

struct LayerRow {
  NodeId node = NodeId::None;  // In the timeline's result.
  QString name;
  QString title;
  std::optional<double> sqnrDb;
};

// Layers with their error. It follows the document's selection, and changes it.
class LayerList : public QWidget {
  Q_OBJECT

 public:
  enum class Order { Execution, WorstFirst };

  LayerList(Document& document, Order order, QWidget* parent = nullptr);

  // `fallback` is the current layer while the selection is none of these.
  void setLayers(std::vector<LayerRow> layers, int fallback);
  // An index into the layers, or -1 if there are none.
  int current() const { return current_; }

 signals:
  // Also sent for each setLayers().
  void currentChanged();
  void clicked();

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  int selectedLayer() const;
  void fill();
  void markCurrent();

  Document& document_;
  ChoiceBox<Order>* order_;
  TextTable* table_;
  std::vector<LayerRow> layers_;
  std::vector<int> shown_;  // For each row, its layer.
  int current_ = -1;
  bool isFilled_ = true;
};

}  // namespace lowerdeck
