#pragma once

#include "core/backend/backend.h"

// What MNN runs. Each error is a sentence.
namespace lowerdeck::mnn {

Result<void> checkQuantizable(const Graph& graph, const Node& node, ElementType activations);
Result<void> checkRuns(const Graph& graph, const Node& node);
std::vector<Blocker> findBlockers(const Timeline& timeline);

}  // namespace lowerdeck::mnn
