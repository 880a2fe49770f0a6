#pragma once

#include <QWidget>

#include "ui/panels/steps/inspected_node.h"

namespace lowerdeck {

class ConstantSection;
class FactTable;
class FilterSection;
class LineageSection;
class SectionHeader;

// One node before and after the cursor: attributes, operands, weights and lineage.
class NodeInspector : public QWidget {
  Q_OBJECT

 public:
  explicit NodeInspector(Document& document, QWidget* parent = nullptr);

  void inspect(const InspectedNode& inspected);
  // Lets go of the node, and so of its model.
  void clear();
  // Opens a viewer on the node's tensors. Without a name it starts at the most telling one.
  void openTensor(const QString& name = {});

 private:
  void showLineage(const InspectedNode& inspected);

  Document& document_;
  std::optional<InspectedNode> inspected_;
  SectionHeader* header_;
  FactTable* attributes_;
  FactTable* operands_;
  FilterSection* filters_;
  LineageSection* cameFrom_;
  LineageSection* madeBy_;
  LineageSection* becomes_;
  ConstantSection* constants_;
};

}  // namespace lowerdeck
