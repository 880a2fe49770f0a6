#pragma once

#include <unordered_map>
#include <vector>

#include "core/base/task.h"
#include "core/drawing/history_layout.h"
#include "core/drawing/spatial_index.h"
#include "core/rewrite/timeline.h"
#include "ui/canvas/card.h"

namespace lowerdeck {

// A node, an input or an output, for as long as it exists. States count the steps applied.
struct SceneItem {
  struct Version {
    int64_t since = 0;
    Card card;
  };

  NodeId node = NodeId::None;
  drawing::Lifetime life;
  std::vector<Version> versions;

  // Null in a state that does not have it. A rewrite gives it another card, even an equal one.
  const Card* cardAt(int64_t state) const;
};

struct SceneEdge {
  drawing::Edge ends;  // Items.
  QString label;
  bool quantized = false;
  drawing::Lifetime life;
};

// All that the canvas needs to draw any state of a stretch of the timeline. It has one drawing for
// them all, so a node stands in the same place before and after each step.
struct Scene {
  std::vector<SceneItem> items;
  std::vector<SceneEdge> edges;
  std::unordered_map<NodeId, int> itemOfNode;

  drawing::Drawing drawing;
  drawing::SpatialIndex itemIndex;
  drawing::SpatialIndex edgeIndex;
};

// For the states from graphAt(begin) to graphAt(end). It may run on any thread.
Result<Scene> buildScene(const Timeline& timeline, int64_t begin, int64_t end, const Task& task);

}  // namespace lowerdeck
