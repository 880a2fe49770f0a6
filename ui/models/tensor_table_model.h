#pragma once

#include <QAbstractTableModel>

#include "core/tensor/tensor.h"

namespace lowerdeck {

// A numeric tensor's stored elements. The first axis runs down, and all others run across.
class TensorTableModel : public QAbstractTableModel {
  Q_OBJECT

 public:
  using QAbstractTableModel::QAbstractTableModel;

  void setTensor(Tensor tensor);

  int rowCount(const QModelIndex& parent = {}) const override;
  int columnCount(const QModelIndex& parent = {}) const override;
  QVariant data(const QModelIndex& index, int role) const override;
  QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

 private:
  Tensor tensor_;
  int64_t rows_ = 0;
  Shape across_;
};

}  // namespace lowerdeck
