#pragma once

#include <optional>

#include "ui/state/document.h"

namespace lowerdeck {

// A node with the graph that it is in. A job may keep a copy.
struct NodeState {
  std::shared_ptr<const Conversion> conversion;
  Graph graph;
  NodePtr node;
};

// What the inspector is about: the selection, or else the focus of the cursor's step.
struct InspectedNode {
  std::optional<NodeState> before;  // Only if the cursor changes the node.
  NodeState shown;                  // After the cursor, or before it if the node is then gone.
  int64_t state = 0;                // The one that has `shown`.
  bool inBody = false;              // Then the graphs are the bodies of an If or a Loop.
  int64_t stateBefore = 0;
};

std::optional<InspectedNode> inspectedNodeOf(const Document& document);

}  // namespace lowerdeck
