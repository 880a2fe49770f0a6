#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/diff/change.h"
#include "core/diff/matching.h"

namespace lowerdeck {

// A node, an input or an output of one of the two graphs.
struct DiffSide {
  NodeId node = NodeId::None;  // None for a port.
  std::string name;
  std::string op;  // As the file calls it, or "input" or "output".
  ValueIds results;
  // If the graph was lowered: the file's nodes that it came from.
  std::vector<std::string> sources;
};

enum class DiffStatus { Same, Rounded, Changed, Removed, Added };
std::string_view nameOf(DiffStatus status);

// A pair, or what only one graph has.
struct DiffEntry {
  std::optional<DiffSide> first;
  std::optional<DiffSide> second;
  MatchedBy matchedBy = MatchedBy::Nothing;
  std::vector<Change> changes;  // Another name is no change.

  DiffStatus status() const;
  bool isRenamed() const { return first && second && first->name != second->name; }
  const DiffSide& either() const { return first ? *first : second.value(); }
};

struct GraphDiff {
  Graph first;
  Graph second;
  // In the first's execution order. Nodes that only hand a constant on have none.
  std::vector<DiffEntry> entries;
  std::unordered_map<NodeId, NodeId> firstNodeOf;  // For each matched node of the second.

  int64_t countNodes(DiffStatus status) const;
  // No node, input or output differs by more than its name.
  bool isSame() const;
};

// Fails only when it is cancelled.
Result<GraphDiff> diffGraphs(const Graph& first, const Graph& second, const Task& task);

// "98 nodes the same, 2 changed, 1 only in the second"
std::string summaryOf(const GraphDiff& diff);

}  // namespace lowerdeck
