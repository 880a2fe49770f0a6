#pragma once

#include <unordered_map>

#include "core/base/fingerprint.h"
#include "core/graph/graph.h"

namespace lowerdeck {

// Of what a lowered node does: its operator, and the types of its operands and results.
Fingerprint nodeFingerprint(const Graph& graph, const Node& node);

// Says which values of two lowered graphs hold the same numbers, whatever their ids are.
struct GraphFingerprints {
  // `inputs` stands for what the graph is fed. This loads every weight once.
  static GraphFingerprints of(const Graph& graph, Fingerprint inputs);

  std::unordered_map<NodeId, Fingerprint> nodes;  // Each one's nodeFingerprint().
  // Everything that a value depends on, back to the inputs and the weights' elements.
  std::unordered_map<ValueId, Fingerprint> values;
};

// Of what any state of a graph computes, as a whole.
Result<Fingerprint> modelFingerprint(const Graph& graph);

}  // namespace lowerdeck
