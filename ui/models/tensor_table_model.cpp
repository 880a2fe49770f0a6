#include "ui/models/tensor_table_model.h"

#include <limits>

#include "core/base/text.h"
#include "ui/theme/text.h"

namespace lowerdeck {
namespace {

// A view measures its rows and columns in pixels, with an int.
constexpr int64_t kMostSections = std::numeric_limits<int>::max() / 128;

}  // namespace

void TensorTableModel::setTensor(Tensor tensor) {
  beginResetModel();
  tensor_ = std::move(tensor);
  // An axis of 1 in front would leave a single row.
  across_ = tensor_.shape();
  while (across_.size() > 1 && across_.front() == 1) across_.erase(across_.begin());
  rows_ = !isNumeric(tensor_.element()) ? 0 : across_.empty() ? 1 : across_.front();
  if (!across_.empty()) across_.erase(across_.begin());
  endResetModel();
}

int TensorTableModel::rowCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : static_cast<int>(std::min(rows_, kMostSections));
}

int TensorTableModel::columnCount(const QModelIndex& parent) const {
  return rowCount(parent) == 0 ? 0
                               : static_cast<int>(std::min(elementCount(across_), kMostSections));
}

QVariant TensorTableModel::data(const QModelIndex& index, int role) const {
  if (role == Qt::TextAlignmentRole) return static_cast<int>(Qt::AlignRight | Qt::AlignVCenter);
  if (role != Qt::DisplayRole && role != Qt::ToolTipRole) return {};
  const int64_t size = sizeOf(tensor_.element());
  const int64_t offset = (index.row() * elementCount(across_) + index.column()) * size;
  const Tensor element(tensor_.element(), {}, {nullptr, tensor_.bytes().subspan(offset, size)});
  if (!isFloat(element.element())) return integerText(element.toInts()[0]);
  return numberText(element.toFloats()[0], role == Qt::DisplayRole ? 4 : 9);
}

QVariant TensorTableModel::headerData(int section, Qt::Orientation orientation, int role) const {
  if (role != Qt::DisplayRole) return {};
  if (orientation == Qt::Vertical) return section;
  if (across_.empty()) return "value";
  Ints position = stridesOf(across_);
  for (size_t axis = 0; axis < position.size(); ++axis) {
    position[axis] = section / position[axis] % across_[axis];
  }
  return qText(listText(position));
}

}  // namespace lowerdeck
