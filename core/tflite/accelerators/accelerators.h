#pragma once

#include "core/backend/target.h"
#include "core/rewrite/rule.h"
#include "core/tflite/targets.h"

namespace lowerdeck::tfl {

inline constexpr int64_t kMostXnnpackParts = 5;  // Of a CONCATENATION.
inline constexpr int64_t kMostGpuAxes = 4;

// A constant, or one that is only unpacked.
bool isKnownAtLoading(const Graph& graph, ValueId id);

// Each error is a sentence that says why the node is left to the runtime's own kernels.
Result<void> checkOnXnnpack(const Graph& graph, const Node& node);
Result<void> checkOnEthos(Target target, const Graph& graph, const Node& node);
Result<void> checkOnGpu(const Graph& graph, const Node& node);

inline Result<void> checkAccelerated(Target target, const Graph& graph, const Node& node) {
  if (target == litertGpu()) return checkOnGpu(graph, node);
  return target->hasNpu ? checkOnEthos(target, graph, node) : checkOnXnnpack(graph, node);
}

// Each replaces a node that is left out, and only by nodes that are all taken.
std::vector<Rule> rulesForAccelerator(Target target);

}  // namespace lowerdeck::tfl
