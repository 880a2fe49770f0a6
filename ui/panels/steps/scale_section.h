#pragma once

#include <QWidget>
#include <vector>

#include "core/tensor/tensor.h"
#include "core/tensor/tensor_type.h"

class QComboBox;

namespace lowerdeck {

class ElementTable;
class SectionHeader;

// The scales of a constant that has several, with a row for each channel and a column for each of
// its blocks. It hides itself for any other.
class ScaleSection : public QWidget {
  Q_OBJECT

 public:
  explicit ScaleSection(QWidget* parent = nullptr);

  void setType(const TensorType& type);

 private:
  void showPart(int index);

  std::vector<Tensor> parts_;  // In the chooser's order.
  SectionHeader* header_;
  QComboBox* chooser_;
  ElementTable* table_;
};

}  // namespace lowerdeck
