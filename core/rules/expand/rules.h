#pragma once

#include "core/base/task.h"
#include "core/rewrite/rule.h"
#include "core/rules/options.h"

namespace lowerdeck {

// Where the target has loops. The body of one stays float, so shorter ones are unrolled.
inline constexpr int64_t kMostUnrolledRuns = 512;

Outcome flattenIf(const Graph& graph, const Node& node);
Outcome scanAsLoop(const Graph& graph, const Node& node);
Outcome loopAsWhile(const Graph& graph, const Node& node, const PassOptions& options,
                    const Task& task);
Outcome recurrenceAsLoop(const Graph& graph, const Node& node, Target target);
// It waits for the Lower pass, so that the passes between see one node.
Outcome unrollRecurrence(const Graph& graph, const Node& node);
Outcome dissolveSequence(const Graph& graph, const Node& node);
Outcome maskedAssignmentAsWhere(const Graph& graph, const Node& node);
Outcome mergeIntegerProduct(const Graph& graph, const Node& node);

// Takes the body of each While through all float passes, step by step.
Result<void> lowerBodies(Rewriter& rewriter, const PassOptions& options);

}  // namespace lowerdeck
