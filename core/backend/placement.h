#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/backend/target.h"
#include "core/graph/graph.h"

namespace lowerdeck {

// Which operators of a lowered graph a target's accelerator runs.
struct Placement {
  struct Fallback {
    NodeId node = NodeId::None;
    std::string operatorName;
    std::string reason;
  };

  std::string_view accelerator;
  int64_t operators = 0;
  int64_t pieces = 0;  // Each is one call of the accelerator, with fallbacks between them.
  std::vector<Fallback> fallbacks;  // In execution order.

  // One line: "XNNPACK runs 67 of 68 operators, in 2 pieces; left out: 1 SOFTMAX."
  std::string summary() const;
};

// Nothing if the target has no accelerator, or the graph is not lowered to its operators.
std::optional<Placement> placementOf(const Graph& graph, Target target);

}  // namespace lowerdeck
