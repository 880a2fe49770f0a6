#pragma once

#include "core/backend/target.h"
#include "core/rewrite/rule.h"

namespace lowerdeck::tfl {

inline constexpr int64_t kMostXnnpackParts = 5;  // Of a CONCATENATION.

// Each error is a sentence that says why the node is left to the runtime's own kernels.
Result<void> checkOnXnnpack(const Graph& graph, const Node& node);
Result<void> checkOnEthos(Target target, const Graph& graph, const Node& node);

inline Result<void> checkAccelerated(Target target, const Graph& graph, const Node& node) {
  return target->hasNpu ? checkOnEthos(target, graph, node) : checkOnXnnpack(graph, node);
}

// Each replaces a node that is left out, and only by nodes that are all taken.
std::vector<Rule> rulesForAccelerator(Target target);

}  // namespace lowerdeck::tfl
