#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/rewrite/timeline.h"

namespace lowerdeck {

// The names of the source nodes that a node came from.
std::vector<std::string> sourceNamesOf(const Timeline& timeline, const Node& node);

// What stands for a node in another state of the same timeline: the node itself if it is there,
// and otherwise the nodes that share a source node with it, in id order.
std::vector<NodeId> counterpartsIn(const Graph& graph, const Node& node);

// Follows a value's derivations back to a value that `graph` has: from an int8 tensor to the float
// tensor that it stands for, say. Transposing that one by the permutation lines the two up.
std::optional<Derivation> traceTo(const Timeline& timeline, ValueId value, const Graph& graph);

// The transposes that lead to `value` from the first value of its derivations that `graph` has, or
// else from the earliest.
Permutation transposesSince(const Timeline& timeline, const Value& value, const Graph& graph);

// A step that rewrites a node, and what it makes of it.
struct Turn {
  int64_t step = 0;
  NodeId node = NodeId::None;  // What stands for the node afterwards, or the node if it is removed.
  std::string text;
};

// Follows a node of graphAt(state) to the end of the timeline.
std::vector<Turn> futureOf(const Timeline& timeline, int64_t state, const Node& node);

// The steps that made a node of graphAt(state) what it is, in order: its own, and those of the node
// that it replaced.
std::vector<Turn> pastOf(const Timeline& timeline, int64_t state, const Node& node);

// The first step from `state` on, and the last before it, that touches any of the nodes.
std::optional<int64_t> nextStepTouching(const Timeline& timeline, int64_t state,
                                        const std::vector<NodeId>& nodes);
std::optional<int64_t> previousStepTouching(const Timeline& timeline, int64_t state,
                                            const std::vector<NodeId>& nodes);

// The body of an If or a Loop, at any depth, that holds a node; or null.
const Graph* bodyHolding(const Graph& graph, NodeId node);

}  // namespace lowerdeck
