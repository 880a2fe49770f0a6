#include "ui/panels/tensor/slice_bar.h"

#include <QHBoxLayout>
#include <QLineEdit>

#include "ui/theme/labels.h"
#include "ui/theme/text.h"

namespace lowerdeck {

AxisField::AxisField(int64_t axis, int64_t size, const QString& text) : size_(size) {
  setAccessibleName(QString("Axis %1").arg(axis));
  setToolTip("As in NumPy: an index such as 3 or -1, a range such as 2:10 or ::2, or : for all");
  setFixedWidth(size > 9999 ? 140 : 80);
  lineEdit()->setText(text);
  connect(lineEdit(), &QLineEdit::textChanged, this, &AxisField::changed);
}

Result<AxisRange> AxisField::range() const { return parseAxisRange(text().toStdString(), size_); }

void AxisField::stepBy(int steps) {
  const Result<AxisRange> now = range();
  const bool isIndex = now && now->count == 1 && !text().contains(':');
  const int64_t index = std::min((isIndex ? now->start : -1) + steps, size_ - 1);
  lineEdit()->setText(index < 0 ? ":" : QString::number(index));
}

SliceBar::SliceBar(QWidget* parent) : QWidget(parent), row_(new QHBoxLayout(this)) {
  row_->setContentsMargins({});
  row_->setSpacing(5);
}

void SliceBar::setShape(const Shape& shape, const Ints& fixedAxes) {
  if (std::exchange(shape_, shape) == shape) return;
  qDeleteAll(findChildren<QWidget*>(Qt::FindDirectChildrenOnly));
  fields_.clear();
  QWidget* last = this;
  for (int64_t axis = 0; axis < std::ssize(shape); ++axis) {
    const bool fixed = shape[axis] > 0 && std::ranges::count(fixedAxes, axis) > 0;
    auto* field = fields_.emplace_back(new AxisField(axis, shape[axis], fixed ? "0" : ":"));
    row_->addWidget(field);
    row_->addWidget(
        new PlainLabel("of " + integerText(shape[axis]) + "  ", theme::bodyFont(), theme::kMuted));
    // In the order of the Tab key they stand where the bar does.
    setFocusPolicy(Qt::TabFocus);
    setTabOrder(std::exchange(last, field), field);
    setFocusPolicy(Qt::NoFocus);
    connect(field, &AxisField::changed, this, &SliceBar::changed);
  }
}

Result<std::vector<AxisRange>> SliceBar::ranges() const {
  std::vector<AxisRange> ranges;
  ranges.reserve(fields_.size());
  for (const AxisField* field : fields_)
    ranges.push_back(TRY(field->range().context("Axis {}", ranges.size())));
  return ranges;
}

}  // namespace lowerdeck
