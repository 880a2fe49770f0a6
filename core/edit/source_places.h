#pragma once

#include <vector>

#include "core/rewrite/timeline.h"

// People point at any state of a timeline, while edits address the edited source. These lead from
// the one to the other.
namespace lowerdeck {

// The nodes of timeline.edited() that a node came from; its own earlier version comes first.
std::vector<NodeId> sourceNodesOf(const Timeline& timeline, const Node& node);

// The tensor of timeline.edited() that holds the same numbers, or ValueId::None.
ValueId sourceTensorOf(const Timeline& timeline, ValueId value);

// The outputs that are left when the model ends at a tensor: that one, in the place of those that
// depend on it.
ValueIds outputsWhenCutAt(const Graph& graph, ValueId tensor);

}  // namespace lowerdeck
