#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "ui/canvas/scene.h"

namespace lowerdeck {

// Follows a graph through patches, and notes when each card and edge comes and goes. A patch costs
// time in proportion to what it touches.
class SceneRecorder {
 public:
  SceneRecorder(Graph graph, int64_t state);

  void apply(const Patch& patch);
  // The items and edges, without a drawing.
  Scene take() && { return std::move(scene_); }

 private:
  using PortItems = std::map<std::string, int>;

  int addItem(NodeId node);
  void retire(int item);
  void recordCard(int item, Card card, bool rewritten);
  void recordReads(int item, const ValueIds& reads);
  void recordPorts(const std::vector<Port>& ports, PortItems& items);
  void recordInputs();
  void recordOutputs();
  void recordNode(const Node& node, bool rewritten);
  std::optional<SceneEdge> edgeFor(ValueId value, int reader) const;

  Graph graph_;
  int64_t state_;
  Scene scene_;
  PortItems inputItems_;
  PortItems outputItems_;
  std::unordered_map<ValueId, int> itemOfInput_;
  std::vector<std::vector<int>> edgesInto_;  // By item: those that exist now.
};

}  // namespace lowerdeck
