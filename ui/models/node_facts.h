#pragma once

#include <QString>
#include <vector>

#include "core/rewrite/timeline.h"

namespace lowerdeck {

// One line of the inspector.
struct Fact {
  QString name;
  QString text;
  QString tip;  // Says more than the text, or is empty.
};
using Facts = std::vector<Fact>;

Facts attributesOf(const Graph& graph, const Node& node);
// The inputs and outputs, with their shapes. `names` says what the inputs are called.
Facts operandsOf(const Graph& graph, const Node& node, const OpDescription& names);

bool comesFromConstantNode(const Graph& graph, ValueId value);

Facts fileFactsOf(const Graph& graph);
Facts portFactsOf(const Graph& graph, const std::vector<Port>& ports);
// The most frequent first.
Facts operatorCountsOf(const Graph& graph);

// A later step that rewrites a node, and what it makes of it.
struct Turn {
  int64_t step = 0;
  NodeId node = NodeId::None;  // What stands for the node afterwards, or the node if it is removed.
  QString text;
};

// Follows a node of graphAt(state) to the end of the timeline.
std::vector<Turn> futureOf(const Timeline& timeline, int64_t state, const Node& node);

}  // namespace lowerdeck
