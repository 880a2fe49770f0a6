#pragma once

#include <QAbstractTableModel>
#include <optional>

#include "core/tensor/inspection/tensor_slice.h"

namespace lowerdeck {

// The elements of a numeric tensor or of a slice, with their indices in the whole as headings.
class TensorTableModel : public QAbstractTableModel {
  Q_OBJECT

 public:
  // A view keeps a record for each row and column, so it gets only the first of them.
  static constexpr int64_t kMostSections = 100'000;

  enum class Numbers { Stored, Real };

  using QAbstractTableModel::QAbstractTableModel;

  // `before` has the same shape. Elements that differ from it are picked out.
  void setSlice(TensorSlice slice, Numbers numbers = Numbers::Stored,
                std::optional<TensorSlice> before = {});

  int rowCount(const QModelIndex& parent = {}) const override;
  int columnCount(const QModelIndex& parent = {}) const override;
  QVariant data(const QModelIndex& index, int role) const override;
  QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

 private:
  QString textOf(int64_t element, Numbers numbers, int digits) const;
  QString tipOf(int64_t element) const;
  bool differsAt(int64_t element) const;

  TensorSlice slice_;
  std::optional<TensorSlice> before_;
  Numbers numbers_ = Numbers::Stored;
};

}  // namespace lowerdeck
