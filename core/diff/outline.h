#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "core/graph/graph.h"

namespace lowerdeck {

struct OutlineLink {
  int vertex = 0;
  int slot = 0;  // Which of the reader's operands the edge is.
};

// A node, an input or an output.
struct OutlineVertex {
  const Node* node = nullptr;  // Null for a port.
  std::string name;
  std::string op;  // As the file calls it, or "input" or "output".
  OpDescription description;
  ValueIds operands;  // With a node's captures at the end.
  ValueIds results;   // An output's one operand is its result too.
  TensorType type;    // Of the first result.
  std::string tensorName;
  bool isCarrier = false;  // See carriesConstant.
  std::vector<OutlineLink> producers;
  std::vector<OutlineLink> readers;
};

// A graph as numbered vertices: the inputs, the nodes in execution order, and the outputs.
struct Outline {
  explicit Outline(Graph source);

  int size() const { return static_cast<int>(vertices.size()); }

  Graph graph;
  std::vector<OutlineVertex> vertices;
  std::unordered_map<ValueId, int> vertexOf;  // The input or node that gives each value.
};

}  // namespace lowerdeck
