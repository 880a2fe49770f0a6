#include "ui/models/tensor_table_model.h"

#include "core/base/text.h"
#include "core/tensor/inspection/tensor_profile.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"

namespace lowerdeck {

constexpr int kAllFloatDigits = 9;

void TensorTableModel::setSlice(TensorSlice slice, Numbers numbers,
                                std::optional<TensorSlice> before) {
  beginResetModel();
  slice_ = std::move(slice);
  before_ = std::move(before);
  numbers_ = numbers;
  endResetModel();
}

int TensorTableModel::rowCount(const QModelIndex& parent) const {
  if (parent.isValid() || slice_.columns() == 0) return 0;
  return static_cast<int>(std::min(slice_.rows(), kMostSections));
}

int TensorTableModel::columnCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : static_cast<int>(std::min(slice_.columns(), kMostSections));
}

QString TensorTableModel::textOf(int64_t element, Numbers numbers, int digits) const {
  if (slice_.quant && numbers == Numbers::Real)
    return numberText(slice_.reals(element, 1)[0], digits);
  const Tensor stored = slice_.stored(element, 1);
  if (!isFloat(stored.element())) return integerText(stored.toInts()[0]);
  return numberText(cast(stored, ElementType::Float64).data<double>()[0], digits);
}

QString TensorTableModel::tipOf(int64_t element) const {
  QString tip = '[' + qText(listText(slice_.indexOf(element))) +
                "] = " + textOf(element, Numbers::Real, kAllFloatDigits);
  if (slice_.quant) tip += "\ncode: " + textOf(element, Numbers::Stored, 0);
  if (differsAt(element))
    tip += "\nbefore: " + numberText(before_->reals(element, 1)[0], kAllFloatDigits);
  return tip;
}

bool TensorTableModel::differsAt(int64_t element) const {
  return before_ && !isSameNumber(before_->reals(element, 1)[0], slice_.reals(element, 1)[0]);
}

QVariant TensorTableModel::data(const QModelIndex& index, int role) const {
  const int64_t element = index.row() * slice_.columns() + index.column();
  switch (role) {
    case Qt::DisplayRole:
      return textOf(element, numbers_, 4);
    case Qt::EditRole:  // What is copied.
      return textOf(element, numbers_, kAllFloatDigits).remove(',').replace(QChar(0x2212), '-');
    case Qt::ToolTipRole:
    case Qt::AccessibleDescriptionRole:
      return tipOf(element);
    case Qt::TextAlignmentRole:
      return static_cast<int>(Qt::AlignRight | Qt::AlignVCenter);
    case Qt::ForegroundRole:
      return !before_ || differsAt(element) ? theme::kText() : theme::kMuted();
    case Qt::FontRole: {
      QFont bold;
      bold.setWeight(QFont::DemiBold);
      return differsAt(element) ? bold : QVariant();
    }
    default:
      return {};
  }
}

QVariant TensorTableModel::headerData(int section, Qt::Orientation orientation, int role) const {
  if (role != Qt::DisplayRole || rowCount() == 0) return {};
  const int64_t down = slice_.downAxis();
  if (orientation == Qt::Vertical)
    return static_cast<qlonglong>(slice_.ranges.empty() ? 0 : slice_.ranges[down].at(section));
  const Ints index = slice_.indexOf(section);
  Ints across;
  for (int64_t axis = down + 1; axis < std::ssize(index); ++axis) {
    if (slice_.ranges[axis].count > 1) across.push_back(index[axis]);
  }
  return across.empty() ? "value" : qText(listText(across));
}

}  // namespace lowerdeck
