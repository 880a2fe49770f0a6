#pragma once

#include <QWidget>
#include <vector>

#include "ui/panels/compare/serial_lane.h"
#include "ui/panels/steps/inspected_node.h"
#include "ui/panels/tensor/tensor_subject.h"

class QComboBox;

namespace lowerdeck {

class ElementTable;
class FactTable;
class ScaleSection;
class SectionHeader;

// The statistics and the elements of one of a node's constants. It hides itself if there is none.
class ConstantSection : public QWidget {
  Q_OBJECT

 public:
  explicit ConstantSection(JobRunner& jobs, QWidget* parent = nullptr);

  void inspect(const InspectedNode& inspected);
  void clear();

 signals:
  void openRequested(const QString& name);

 private:
  void load(int index);

  std::vector<TensorSubject> constants_;
  std::optional<TensorSubject> shown_;  // Or on its way.
  SectionHeader* header_;
  QComboBox* chooser_;
  FactTable* statistics_;
  FactTable* change_;
  ElementTable* table_;
  ScaleSection* scales_;
  SerialLane lane_;
};

}  // namespace lowerdeck
