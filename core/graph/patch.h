#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/graph/node.h"

namespace lowerdeck {

struct ModelInfo;

enum class Claim {
  Exact,     // The same numbers.
  Rounding,  // The same algebra; float rounding may differ.
  Lossy,     // Quantization: the error is measured, not bounded.
  Edit,      // The user asked for a different model.
};

// `after` stands for what `before` stood for, perhaps quantized. They are often the same id.
struct Replacement {
  ValueId before = ValueId::None;
  ValueId after = ValueId::None;
  Permutation permutation;  // Transposes `before` into `after`; empty if they line up.
};

// One change to a graph, as data. PatchBuilder makes them.
struct Patch {
  Claim claim = Claim::Exact;
  std::string reason;           // One sentence, with the numbers in it.
  std::string subject;          // The name of the node or port that it is about.
  NodeId focus = NodeId::None;  // That node, if it is one. The patch may remove it.

  // A node whose id is in both lists was changed.
  std::vector<NodePtr> removed;
  std::vector<NodePtr> added;
  std::vector<NodePtr> rewired;  // New versions of nodes that only read other values now.
  std::vector<NodeId> reliedOn;  // Nodes that stay, without which the patch would be wrong.
  std::vector<Replacement> replacements;

  std::vector<std::shared_ptr<const Value>> values;  // New ones, and new versions of old ones.
  ValueIds droppedValues;
  // All ports, if some come or go; and otherwise the new versions of single ones, by index.
  std::optional<std::vector<Port>> inputs;
  std::optional<std::vector<Port>> outputs;
  std::map<size_t, Port> changedInputs;
  std::map<size_t, Port> changedOutputs;
  IdCounters ids;
  std::shared_ptr<const ModelInfo> info;  // Null unless it changes.

  // If it only changes a body of its focus: that change, and which body it is.
  std::shared_ptr<const Patch> inner;
  size_t body = 0;
};

}  // namespace lowerdeck
