#pragma once

#include "core/diff/graph_diff.h"
#include "core/rewrite/timeline.h"

namespace lowerdeck {

// A timeline whose one step turns the first graph into the second, for the before/after view.
// Matched nodes have the first's ids.
Timeline timelineOf(const GraphDiff& diff);

// The id of an entry's node in that timeline; None for a port.
NodeId timelineNodeOf(const GraphDiff& diff, const DiffEntry& entry);

}  // namespace lowerdeck
