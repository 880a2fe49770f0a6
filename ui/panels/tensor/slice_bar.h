#pragma once

#include <QAbstractSpinBox>
#include <vector>

#include "core/tensor/inspection/tensor_slice.h"

class QHBoxLayout;

namespace lowerdeck {

// An index or a range of one axis, as NumPy writes it. The arrows step through the indices, and
// below the first they give the whole axis.
class AxisField : public QAbstractSpinBox {
  Q_OBJECT

 public:
  AxisField(int64_t axis, int64_t size, const QString& text);

  Result<AxisRange> range() const;
  void stepBy(int steps) override;

 signals:
  void changed();

 protected:
  StepEnabled stepEnabled() const override { return StepUpEnabled | StepDownEnabled; }

 private:
  int64_t size_;
};

// A field for each axis of a tensor.
class SliceBar : public QWidget {
  Q_OBJECT

 public:
  explicit SliceBar(QWidget* parent = nullptr);

  // With another shape the fields start over: whole, or at index 0 for the `fixedAxes`.
  void setShape(const Shape& shape, const Ints& fixedAxes);
  Result<std::vector<AxisRange>> ranges() const;

 signals:
  void changed();

 private:
  QHBoxLayout* row_;
  Shape shape_;
  std::vector<AxisField*> fields_;
};

}  // namespace lowerdeck
