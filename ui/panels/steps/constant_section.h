#pragma once

#include <QWidget>

#include "ui/models/tensor_table_model.h"
#include "ui/panels/steps/constant_digest.h"

class QComboBox;
class QTableView;

namespace lowerdeck {

class FactTable;

// The statistics and the elements of one of a node's constants. It hides itself if there is none.
class ConstantSection : public QWidget {
  Q_OBJECT

 public:
  explicit ConstantSection(JobRunner& jobs, QWidget* parent = nullptr);

  void inspect(const InspectedNode& inspected);

 private:
  void load(int index);

  std::vector<NamedConstant> before_;
  std::vector<NamedConstant> shown_;
  TensorTableModel elements_;
  QComboBox* chooser_;
  FactTable* statistics_;
  QTableView* table_;
  JobRunner::Lane lane_;
};

}  // namespace lowerdeck
