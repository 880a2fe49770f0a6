#pragma once

#include <QTableView>

#include "ui/models/tensor_table_model.h"

namespace lowerdeck {

// A tensor's elements, in small print.
class ElementTable : public QTableView {
  Q_OBJECT

 public:
  explicit ElementTable(QWidget* parent = nullptr);

  TensorTableModel& elements() { return elements_; }
  // As high as its rows need, up to so many.
  void fitRows(int most);

 protected:
  bool event(QEvent* event) override;

 private:
  TensorTableModel elements_;
};

}  // namespace lowerdeck
